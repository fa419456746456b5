// Field numbers are those of docs/format.md.

#include "core/lsc/code_codec.h"

#include "core/lsc/table_records.h"
#include "core/lsc/wire.h"

namespace lanescope::lsc {
namespace {

// A resource is stored plus 1, so that one that is missing is unknown.
static_assert(KernelResources::kUnknown + 1 == 0);

template <typename Item>
void append(std::vector<Item>& items, Item item) {
    require(items.size() < kMaxListItems);
    items.push_back(std::move(item));
}

std::string encodeParameters(const std::vector<KernelParameter>& parameters) {
    MessageWriter list;
    for (const KernelParameter& parameter : parameters) {
        MessageWriter item;
        item.data(1, parameter.name).data(2, parameter.type).data(3, parameter.qualifiers);
        item.number(4, toNumber(parameter.kind)).number(5, parameter.offset).number(6, parameter.size);
        list.item(1, item.bytes());
    }
    return list.take();
}

KernelParameter decodeParameter(std::string_view message) {
    KernelParameter parameter;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: parameter.name = field.data(); break;
        case 2: parameter.type = field.data(); break;
        case 3: parameter.qualifiers = field.data(); break;
        case 4: parameter.kind = knownOrDefault(field.number(), ParameterKind::Queue); break;
        case 5: parameter.offset = field.number32(); break;
        case 6: parameter.size = field.number32(); break;
        default: break;
        }
    }
    return parameter;
}

std::vector<KernelParameter> decodeParameters(std::string_view message) {
    std::vector<KernelParameter> parameters;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) append(parameters, decodeParameter(field.data()));
    }
    return parameters;
}

ProgramHeader decodeHeader(std::string_view message) {
    ProgramHeader header;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) header.name = field.data();
        if (field.tag() == 2) header.path = field.data();
        if (field.tag() == 3) header.text = decodeBlob(field.data());
    }
    return header;
}

ProgramBuild decodeBuild(std::string_view message) {
    ProgramBuild build;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) build.device = static_cast<std::int32_t>(field.signedNumber());
        if (field.tag() == 2) build.deviceName = field.data();
        if (field.tag() == 3) build.log = decodeBlob(field.data());
        if (field.tag() == 4) build.binary = decodeBlob(field.data());
    }
    return build;
}

HostFrame decodeFrame(std::string_view message) {
    HostFrame frame;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: frame.module = field.data(); break;
        case 2: frame.offset = field.number(); break;
        case 3: frame.function = field.data(); break;
        case 4: frame.file = field.data(); break;
        case 5: frame.line = field.number32(); break;
        default: break;
        }
    }
    return frame;
}

}  // namespace

std::string encodeKernel(const Kernel& kernel) {
    MessageWriter message;
    message.data(1, kernel.mangledName).data(2, kernel.name).number(3, toNumber(kernel.codeObject));
    message.number(4, toNumber(kernel.api));
    if (kernel.parameters) message.item(5, encodeParameters(*kernel.parameters));
    const KernelResources& needs = kernel.resources;
    message.number(6, needs.registers + 1).number(7, needs.privateBytes + 1);
    message.number(8, needs.staticLds + 1).number(9, needs.maxGroupSize + 1);
    return message.number(10, toNumber(kernel.program)).take();
}

Kernel decodeKernel(std::string_view message) {
    Kernel kernel;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: kernel.mangledName = field.data(); break;
        case 2: kernel.name = field.data(); break;
        case 3: kernel.codeObject = CodeObjectId{field.number32()}; break;
        case 4: kernel.api = knownOrDefault(field.number(), Api::Cuda); break;
        case 5: kernel.parameters = decodeParameters(field.data()); break;
        case 6: kernel.resources.registers = field.number32() - 1; break;
        case 7: kernel.resources.privateBytes = field.number32() - 1; break;
        case 8: kernel.resources.staticLds = field.number32() - 1; break;
        case 9: kernel.resources.maxGroupSize = field.number32() - 1; break;
        case 10: kernel.program = ProgramId{field.number32()}; break;
        default: break;
        }
    }
    return kernel;
}

std::string encodeProgram(const Program& program) {
    MessageWriter message;
    message.number(1, toNumber(program.process)).number(2, program.handle);
    message.number(3, toNumber(program.origin)).number(4, toNumber(program.step));
    message.signedNumber(5, program.status).data(6, program.options);
    message.data(7, encodeBlob(program.source)).data(8, encodeBlob(program.intermediate));
    for (const ProgramHeader& header : program.headers) {
        MessageWriter item;
        message.item(9,
                     item.data(1, header.name).data(2, header.path).data(3, encodeBlob(header.text)).bytes());
    }
    ColumnWriter inputs;
    for (const ProgramId input : program.inputs) inputs.add(toNumber(input));
    message.data(10, inputs.bytes());
    for (const ProgramBuild& build : program.builds) {
        MessageWriter item;
        item.signedNumber(1, build.device).data(2, build.deviceName);
        message.item(11, item.data(3, encodeBlob(build.log)).data(4, encodeBlob(build.binary)).bytes());
    }
    return message.data(12, program.problem).take();
}

Program decodeProgram(std::string_view message) {
    Program program;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: program.process = TrackId{field.number32()}; break;
        case 2: program.handle = field.number(); break;
        case 3: program.origin = knownOrDefault(field.number(), ProgramOrigin::Linked); break;
        case 4: program.step = knownOrDefault(field.number(), BuildStep::Link); break;
        case 5: program.status = static_cast<std::int32_t>(field.signedNumber()); break;
        case 6: program.options = field.data(); break;
        case 7: program.source = decodeBlob(field.data()); break;
        case 8: program.intermediate = decodeBlob(field.data()); break;
        case 9: append(program.headers, decodeHeader(field.data())); break;
        case 10:
            for (ColumnReader inputs(field.data()); !inputs.atEnd();)
                append(program.inputs, static_cast<ProgramId>(inputs.next()));
            break;
        case 11: append(program.builds, decodeBuild(field.data())); break;
        case 12: program.problem = field.data(); break;
        default: break;
        }
    }
    return program;
}

std::string encodeCallStack(const CallStack& stack) {
    MessageWriter message;
    for (const HostFrame& frame : stack.frames) {
        MessageWriter item;
        item.data(1, frame.module).number(2, frame.offset).data(3, frame.function);
        message.item(1, item.data(4, frame.file).number(5, frame.line).bytes());
    }
    return message.number(2, stack.site).take();
}

CallStack decodeCallStack(std::string_view message) {
    CallStack stack;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) append(stack.frames, decodeFrame(field.data()));
        if (field.tag() == 2) stack.site = field.number32();
    }
    return stack;
}

std::size_t footprintOf(const Kernel& kernel) {
    std::size_t bytes = sizeof kernel + kernel.mangledName.size() + kernel.name.size();
    if (!kernel.parameters) return bytes;
    for (const KernelParameter& item : *kernel.parameters)
        bytes += sizeof item + item.name.size() + item.type.size() + item.qualifiers.size();
    return bytes;
}

std::size_t footprintOf(const Program& program) {
    std::size_t bytes = sizeof program + program.options.size() + program.problem.size() +
                        program.inputs.size() * sizeof(ProgramId);
    for (const ProgramHeader& item : program.headers)
        bytes += sizeof item + item.name.size() + item.path.size();
    for (const ProgramBuild& item : program.builds) bytes += sizeof item + item.deviceName.size();
    return bytes;
}

std::size_t footprintOf(const CallStack& stack) {
    std::size_t bytes = sizeof stack;
    for (const HostFrame& item : stack.frames)
        bytes += sizeof item + item.module.size() + item.function.size() + item.file.size();
    return bytes;
}

}  // namespace lanescope::lsc
