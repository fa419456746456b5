// The results.db of the first rocprof.

#include "core/import/gpu_words.h"
#include "core/import/rocprof/run.h"
#include "core/import/sqlite/database.h"

namespace lanescope::import {

void importRocprofDatabase(Database& database, Assembler& assembler) {
    assembler.setFormat("rocprof database");
    RocprofRun run(assembler);
    for (const std::string_view table : {"HIP", "HSA", "rocTX", "KERN", "A", "OPS", "COPY"}) {
        const bool hasKernels = table == "KERN" || table == "A";
        database.forEachRow(table, [&](Fields& row) {
            if (!findField(row, "tid")) row.add(numberField("tid", integerOf(row, "__lane").value_or(0)));
            row.drop({"__section", "__lane"});
            run.rename(row, hasKernels);
            const std::string_view name = row.takeText(hasKernels ? column::kKernelName : "Name");
            // Only HIP's records share their index with the call that made them.
            if (table == "HIP" || table == "OPS" || (table == "COPY" && name != "async-copy"))
                row.add(numberField(column::kCorrelation, row.takeInteger("Index").value_or(0)));
            if (table == "rocTX") return run.addHostEvent("MARKER", name, row);
            if (table == "HIP" || table == "HSA") return run.addHostEvent(table, name, row);
            const EventKind kind = hasKernels ? EventKind::Kernel : kindOfAmdOperation(name);
            run.addWork(table == "COPY" && kind == EventKind::Kernel ? EventKind::Copy : kind, name, row);
        });
    }
}

}  // namespace lanescope::import
