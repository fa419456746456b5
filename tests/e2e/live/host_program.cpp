// For a real GDB to debug. With two arguments, it never ends.
#include <unistd.h>

#include <cstdio>

static int twice(int value) {
    const int doubled = 2 * value;
    return doubled;
}

int main(int argc, char** argv) {
    std::printf("^error,%s\n", argc > 1 ? argv[1] : "");
    const int status = twice(21);
    while (argc > 2 && ::usleep(1000) <= 0) {
    }
    return status;
}
