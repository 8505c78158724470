# Installs wine, Rust for Windows, and what rust-lld needs in place of MSVC's libraries.
mingw=x86_64-w64-mingw32
windows_rust=1.93
# Rust for Linux links a program for Windows with this folder in `LIB`.
windows_libraries=$tools/windows/lib

# After this, `in_wine cargo.exe` and `in_wine rustc.exe` work.
need_wine() {
    apt wine wine wine64
    apt $mingw-gcc gcc-mingw-w64-x86-64-win32
    conda rust-windows --platform win-64 rust=$windows_rust
    local on_windows=Z:${tools//\//\\}
    export WINEPREFIX=$tools/windows/prefix WINEDEBUG=-all WINEPATH=$on_windows'\rust-windows\Library\bin'
    export LIB=$on_windows'\windows\lib' CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=rust-lld
    once windows make_windows
}

# in_wine PROGRAM ARGUMENT...: runs a program for Windows, and prints its output and its errors.
in_wine() {
    # wine's own processes keep a pipe open, so the output goes through a file.
    local output status=0
    output=$(mktemp)
    timeout 1800 wine "$@" </dev/null >"$output" 2>&1 || status=$?
    cat "$output"
    rm "$output"
    return $status
}

# despite_wine COMMAND...: tries three times. On a busy machine, wine itself sometimes dies of SIGSEGV,
# or loses the way to its server.
despite_wine() { "$@" || "$@" || "$@"; }

make_windows() {
    mkdir -p "$windows_libraries"
    cd "$windows_libraries"
    in_wine wineboot --init >/dev/null

    # Rust's std gets its random numbers from a function of Windows 10, which wine 8 lacks.
    $mingw-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" -xc - -ladvapi32 <<'C'
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
C

    # MSVC's start-up code, as far as std uses it: thread-local storage, unwinding and stack probes.
    $mingw-gcc -O1 -c -o crt.o -xc - <<'C'
#include <windows.h>
int _fltused;
ULONG _tls_index;
__attribute__((section(".tls"))) char _tls_start = 0;
__attribute__((section(".tls$ZZZ"))) char _tls_end = 0;
__attribute__((section(".CRT$XLA"))) const PIMAGE_TLS_CALLBACK __xl_a = 0;
__attribute__((section(".CRT$XLZ"))) const PIMAGE_TLS_CALLBACK __xl_z = 0;
const IMAGE_TLS_DIRECTORY64 _tls_used = {
    (ULONGLONG)&_tls_start, (ULONGLONG)&_tls_end, (ULONGLONG)&_tls_index, (ULONGLONG)(&__xl_a + 1)};
__asm__(".data\n.globl \"??_7type_info@@6B@\"\n\"??_7type_info@@6B@\": .quad 0\n"
        ".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms");
int _DllMainCRTStartup(void) { return 1; }
C
    # This is a member of its own, since a procedural macro has no `main`.
    $mingw-gcc -O1 -c -o exe.o -xc - <<'C'
int main(int, char **);
void ExitProcess(int);
void mainCRTStartup(void) { ExitProcess(main(0, 0)); }
C
    ar x "$($mingw-gcc -print-libgcc-file-name)" _chkstk_ms.o
    printf '%s\n' 'LIBRARY ucrtbase.dll' EXPORTS __CxxFrameHandler3 _CxxThrowException mem{chr,cmp,cpy,move,set} \
        strlen {ceil,exp,floor,fmod,pow,sin,sqrt,trunc}{,f} atan2 exp2 ldexp log2 round >ucrt.def
    $mingw-dlltool -d ucrt.def -l msvcrt.lib
    ar rs msvcrt.lib crt.o exe.o _chkstk_ms.o

    # MinGW has the import libraries of Windows's own DLLs, under other names.
    for library in /usr/$mingw/lib/lib*.a; do
        name=$(basename "$library" .a)
        [ "$name" = libmsvcrt ] || ln -s "$library" "${name#lib}.lib"
    done
    printf '!<arch>\n' >legacy_stdio_definitions.lib
}
