"""Launches OpenCL kernels through ctypes, which gives up the interpreter's lock as PyTorch does."""

import ctypes
import threading

cl = ctypes.CDLL("libOpenCL.so.1")
ALL_DEVICES = ctypes.c_uint64(0xFFFFFFFF)


def make(function, *arguments):
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments, None))


platform, device, one = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.byref(ctypes.c_size_t(1))
cl.clGetPlatformIDs(1, ctypes.byref(platform), None)
cl.clGetDeviceIDs(platform, ALL_DEVICES, 1, ctypes.byref(device), None)
context = make(cl.clCreateContext, None, 1, ctypes.byref(device), None, None)
queue = make(cl.clCreateCommandQueueWithProperties, context, device, None)
source = ctypes.c_char_p(b"kernel void idle() {}")
program = make(cl.clCreateProgramWithSource, context, 1, ctypes.byref(source), None)
cl.clBuildProgram(program, 0, None, None, None, None)
kernel = make(cl.clCreateKernel, program, b"idle")
launch = (queue, kernel, 1, None, one, one, 0, None, None)


def größe_测试():
    cl.clEnqueueNDRangeKernel(*launch)  # // in a function
    yield


for _ in range(2):
    cl.clEnqueueNDRangeKernel(*launch)  # // at the top
list(größe_测试())  # // the caller
worker = threading.Thread(target=lambda: cl.clEnqueueNDRangeKernel(*launch))  # // on a thread
worker.start()
worker.join()
cl.clFinish(queue)
