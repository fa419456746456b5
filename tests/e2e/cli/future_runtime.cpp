// Has the exports of a HIP runtime newer than the recorder, and nothing behind them.

extern "C" int hipMalloc() {
    return 100;
}

extern "C" int hipInventedNextYear() {
    return 100;
}
