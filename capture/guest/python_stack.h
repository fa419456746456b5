#pragma once

// The calling thread's Python frames, since the native stack of a PyTorch or PyOpenCL launch ends in the
// interpreter.
//
// The thread has usually given up the interpreter's lock, and waiting for that inside a driver could
// deadlock. Its own frames cannot change while it is in our call, so they are read in place, with only such
// of CPython's functions as allocate nothing. That takes a few offsets for each minor version; any other
// gives no frames.

#include <cstdint>
#include <vector>

#include "capture/spool/records.h"

namespace lanescope::guest {

/// Its pointers hold until the thread returns to Python.
struct PythonFrame {
    void* file;
    void* function;
    std::int64_t line;
};

/// The innermost first. Empty unless the thread runs CPython 3.8 to 3.14.
std::vector<PythonFrame> pythonFrames(std::size_t limit);

spool::ScriptFrame describe(const PythonFrame& frame);

}  // namespace lanescope::guest
