#include "core/lanes/dwarf_location.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace lanescope::lanes {
namespace {

using expression::kLocalWindow;
using expression::kPrivateWindow;
using expression::Value;

constexpr const char* kOptimizedOut = "optimized out";
constexpr const char* kNotUnderstood = "location not understood";
constexpr std::uint64_t kWord = 4;
constexpr std::uint64_t kLargestPiece = 1 << 16;
/// One byte of a file can put another copy of the largest piece there.
constexpr std::size_t kDeepestStack = 256;

enum Operation : std::uint8_t {
    Address = 0x03,
    Dereference = 0x06,
    Duplicate = 0x12,
    Drop,
    Over,
    Swap = 0x16,
    InSpace = 0x18,
    And = 0x1a,
    Divide,
    Minus,
    Modulo,
    Times,
    Negate,
    Not,
    Or,
    Plus,
    PlusConstant,
    ShiftLeft,
    ShiftRight,
    ShiftSigned,
    Xor,
    Equal = 0x29,
    AtLeast,
    Greater,
    AtMost,
    Less,
    Unequal,
    InRegister = 0x90,
    FromFrameBase,
    FromRegister,
    Piece,
    DereferenceSized,
    Convert = 0xa8,
};

/// Ends an evaluation.
struct Unknown {
    const char* why;
};

/// An entry of DWARF's stack. A number doubles as the address of memory.
struct Place {
    enum class Kind { Number, Register, Content, Undefined };

    Kind kind = Kind::Number;
    /// The number, or the register's.
    std::uint64_t bits = 0;
    /// In bytes. A vector register without one stands for the lane's part.
    std::optional<std::uint64_t> offset;
    Value content;
    /// Content to which pieces are being added.
    bool isOpen = false;
};

std::uint64_t calculate(std::uint8_t operation, std::uint64_t left, std::uint64_t right) {
    const auto [signedLeft, signedRight] =
        std::pair(std::bit_cast<std::int64_t>(left), std::bit_cast<std::int64_t>(right));
    if ((operation == Divide && signedRight <= 0) || (operation == Modulo && right == 0))
        throw Unknown{kNotUnderstood};
    switch (operation) {
    case And: return left & right;
    case Or: return left | right;
    case Xor: return left ^ right;
    case Plus: return left + right;
    case Minus: return left - right;
    case Times: return left * right;
    case Divide: return signedLeft / signedRight;
    case Modulo: return left % right;
    case ShiftLeft: return right < 64 ? left << right : 0;
    case ShiftRight: return right < 64 ? left >> right : 0;
    case ShiftSigned: return signedLeft >> std::min<std::uint64_t>(right, 63);
    case Equal: return left == right ? 1 : 0;
    case Unequal: return left != right ? 1 : 0;
    case Less: return signedLeft < signedRight ? 1 : 0;
    case AtMost: return signedLeft <= signedRight ? 1 : 0;
    case Greater: return signedLeft > signedRight ? 1 : 0;
    case AtLeast: return signedLeft >= signedRight ? 1 : 0;
    default: throw Unknown{kNotUnderstood};
    }
}

class Machine {
public:
    Machine(const VariableInfo& variable, const LocationProgram& frameBase, const FrameState& frame)
        : m_variable(variable), m_frameBase(frameBase), m_frame(frame) {}

    Value run() {
        if (m_variable.location.empty()) throw Unknown{kOptimizedOut};
        for (const LocationStep& step : m_variable.location) {
            execute(step);
            if (m_stack.size() > kDeepestStack) throw Unknown{kNotUnderstood};
        }
        const Place place = pop();
        if (place.kind == Place::Kind::Number) return inMemory(place.bits);
        if (!m_frame.isActive()) throw Unknown{kLaneInactive};
        // It may be a mask of all lanes' values, or one value for them all.
        if (m_variable.type->kind == Type::Kind::Bool && place.kind == Place::Kind::Register &&
            place.bits < kFirstVgpr)
            throw Unknown{kOptimizedOut};
        Value value = contentOf(place, m_variable.type->size);
        value.type = m_variable.type;
        value.mayBeUnset = true;
        return value;
    }

private:
    Value inMemory(std::uint64_t address) const {
        // A register holds no more than half of a flat address.
        if (address < kWord << 30) throw Unknown{kOptimizedOut};
        if (m_usedRegister && !m_frame.isActive()) throw Unknown{kLaneInactive};
        return {.type = m_variable.type, .address = address};
    }

    void push(std::uint64_t number) { m_stack.push_back({.bits = number}); }

    Place pop() {
        Place place = peek(0);
        m_stack.pop_back();
        return place;
    }

    Place& peek(std::size_t depth) {
        if (depth >= m_stack.size()) throw Unknown{kNotUnderstood};
        return m_stack[m_stack.size() - 1 - depth];
    }

    std::uint64_t popNumber() {
        if (peek(0).kind != Place::Kind::Number) throw Unknown{kNotUnderstood};
        return pop().bits;
    }

    Value contentOf(const Place& place, std::uint64_t size) {
        if (size > kLargestPiece) throw Unknown{kNotUnderstood};
        Value value{.bytes = Bytes(size), .missing = std::vector(size, true)};
        const std::uint64_t offset = place.offset.value_or(0);
        const auto take = [&](ByteView from, const std::vector<bool>& missing) {
            for (std::uint64_t i = 0; i < size && offset < from.size() && offset + i < from.size(); ++i) {
                value.bytes[i] = from[offset + i];
                value.missing[i] = !missing.empty() && missing[offset + i];
            }
        };
        if (place.kind == Place::Kind::Content) {
            take(place.content.bytes, place.content.missing);
        } else if (place.kind == Place::Kind::Number && m_frame.read(place.bits, value.bytes)) {
            value.missing.assign(size, false);
        } else if (place.kind == Place::Kind::Register) {
            const auto word = m_frame.readRegister(
                place.bits, place.offset ? static_cast<std::uint32_t>(offset / kWord) : m_frame.lane());
            for (std::uint64_t i = 0; word && i < size && offset % kWord + i < kWord; ++i) {
                value.bytes[i] = static_cast<std::byte>(*word >> 8 * (offset % kWord + i));
                value.missing[i] = false;
            }
            m_usedRegister |= !m_frame.stackAddress(place.bits);
        }
        return value;
    }

    std::uint64_t numberIn(const Place& place, std::uint64_t size) {
        const Value value = contentOf(place, std::min<std::uint64_t>(size, 8));
        if (std::ranges::count(value.missing, true) != 0) throw Unknown{kOptimizedOut};
        return expression::rawBitsOf(value);
    }

    std::uint64_t frameBase() const {
        const bool isRegister = m_frameBase.size() == 1 && m_frameBase[0].code == InRegister;
        const auto address = isRegister || m_frameBase.empty()
                                 ? m_frame.stackAddress(isRegister ? m_frameBase[0].first : 0)
                                 : std::nullopt;
        if (!address) throw Unknown{kOptimizedOut};
        return *address;
    }

    std::uint64_t registerNumber(std::uint64_t number) {
        if (const auto address = m_frame.stackAddress(number)) return *address;
        // LLVM names only the first register of a wider value.
        if (m_variable.type->size > kWord && m_variable.location.back().code == kStackValue)
            throw Unknown{kOptimizedOut};
        return numberIn({.kind = Place::Kind::Register, .bits = number}, kWord);
    }

    void formAddress(std::uint64_t address, Type::Space space) {
        const auto offset =
            static_cast<std::uint32_t>(m_isFileAddress ? address - m_frame.loadAddress() : address);
        push(space == Type::Space::Flat
                 ? address
                 : (space == Type::Space::Local ? kLocalWindow : kPrivateWindow) + offset);
    }

    /// Clang's way to name an address space, which reads nothing.
    void inSpace() {
        const std::uint64_t address = popNumber();
        const Type::Space space = spaceNumbered(popNumber());
        // LLVM leaves 0 as the address of every variable in the LDS. That is right if there is no other.
        if (space == Type::Space::Local && address == m_frame.loadAddress() &&
            m_variable.type->size < m_frame.staticLdsSize())
            throw Unknown{"LDS address not recorded"};
        formAddress(address, space);
    }

    void addPiece(std::uint64_t size) {
        const bool isEmpty = m_stack.empty() || peek(0).isOpen;
        const Value piece = contentOf(isEmpty ? Place{Place::Kind::Undefined} : pop(), size);
        if (m_stack.empty() || !peek(0).isOpen)
            m_stack.push_back({.kind = Place::Kind::Content, .isOpen = true});
        Value& whole = peek(0).content;
        if (whole.bytes.size() > kLargestPiece) throw Unknown{kNotUnderstood};
        whole.bytes.insert(whole.bytes.end(), piece.bytes.begin(), piece.bytes.end());
        whole.missing.insert(whole.missing.end(), piece.missing.begin(), piece.missing.end());
    }

    void move(std::uint64_t distance) {
        Place& place = peek(0);
        if (place.kind == Place::Kind::Number)
            place.bits += distance;
        else
            place.offset = place.offset.value_or(0) + distance;
    }

    void convert(std::uint64_t size, bool isSigned) {
        const std::uint64_t unused = size == 0 || size >= 8 ? 0 : 64 - 8 * size;
        push(calculate(isSigned ? ShiftSigned : ShiftRight, popNumber() << unused, unused));
    }

    void execute(const LocationStep& step) {
        switch (step.code) {
        case Address: m_isFileAddress = true; return push(m_frame.loadAddress() + step.first);
        case kConstant: return push(step.first);
        case kPushLane: return push(m_frame.lane());
        case FromFrameBase: return push(frameBase() + step.first);
        case FromRegister: return push(registerNumber(step.first) + step.second);
        case InRegister: return m_stack.push_back({.kind = Place::Kind::Register, .bits = step.first});
        case kUndefined: return m_stack.push_back({.kind = Place::Kind::Undefined});
        case kStackValue:
            return m_stack.push_back(
                {.kind = Place::Kind::Content,
                 .content = expression::valueOf(expression::basicType("unsigned long"), popNumber())});
        case Dereference: return push(numberIn(pop(), 8));
        case DereferenceSized: return push(numberIn(pop(), step.first));
        case Duplicate: return m_stack.push_back(Place(peek(0)));
        case Over: return m_stack.push_back(Place(peek(1)));
        case Drop: pop(); return;
        case Swap: return std::swap(peek(0), peek(1));
        case Negate: return push(-popNumber());
        case Not: return push(~popNumber());
        case PlusConstant: return push(popNumber() + step.first);
        case Convert: return convert(step.first, step.second != 0);
        case Piece: return addPiece(step.first);
        case kPieceEnd: peek(0).isOpen = false; return;
        case kOffset: return move(popNumber());
        case kOffsetConstant: return move(step.first);
        case InSpace: return inSpace();
        default: break;
        }
        const std::uint64_t right = popNumber();
        const std::uint64_t left = popNumber();
        if (step.code != kFormSpaceAddress) return push(calculate(step.code, left, right));
        if (right > 1 && right != 3 && right != 5) throw Unknown{kNotUnderstood};
        formAddress(left, right <= 1 ? Type::Space::Flat : spaceNumbered(right));
    }

    const VariableInfo& m_variable;
    const LocationProgram& m_frameBase;
    const FrameState& m_frame;
    std::vector<Place> m_stack;
    bool m_usedRegister = false;
    bool m_isFileAddress = false;
};

}  // namespace

Value readVariable(const VariableInfo& variable, const LocationProgram& frameBase, const FrameState& frame) {
    try {
        return Machine(variable, frameBase, frame).run();
    } catch (const Unknown& unknown) {
        return expression::missingValue(variable.type, unknown.why);
    }
}

}  // namespace lanescope::lanes
