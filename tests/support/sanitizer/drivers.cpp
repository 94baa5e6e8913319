// Part of each program that opens a device under ASan, so that only our own leaks are reported.

// NOLINTBEGIN
#pragma GCC visibility push(default)
extern "C" {

// A library must still be loaded at exit for its globals and its name to be known.
int dlclose(void* /*library*/) { return 0; }

const char* __lsan_default_suppressions() {
    return "leak:libVkLayer_khronos_validation.so\nleak:libvulkan_lvp.so\n";
}
const char* __lsan_default_options() { return "print_suppressions=0"; }
}
#pragma GCC visibility pop
// NOLINTEND
