# How configure finds the Valgrind that the tool is linked with, and what it learns about it.

# CTRACE_FIND_VALGRIND
# Locates an installed Valgrind through pkg-config, or a built source tree, and sets the VALGRIND_* variables.
AC_DEFUN([CTRACE_FIND_VALGRIND], [
AC_ARG_WITH([valgrind-source],
    [AS_HELP_STRING([--with-valgrind-source=DIR],
        [take vg_regtest from this Valgrind source tree and, if the tree is built, link with it])])
AS_IF([test -n "$with_valgrind_source"], [
    AS_IF([test ! -f "$with_valgrind_source/tests/vg_regtest.in"],
        [AC_MSG_ERROR([$with_valgrind_source is not a Valgrind source tree: it has no tests/vg_regtest.in.])])
    VALGRIND_SOURCE=$(cd "$with_valgrind_source" && pwd)])

AC_MSG_CHECKING([for Valgrind])
AS_IF([test -n "$VALGRIND_SOURCE" && test -f "$VALGRIND_SOURCE/valgrind.pc"], [
    valgrind_package=$VALGRIND_SOURCE/valgrind.pc
    VALGRIND=$VALGRIND_SOURCE/coregrind/valgrind
    VALGRIND_TOOL_DIR=$VALGRIND_SOURCE/.in_place
    VALGRIND_CPPFLAGS="-isystem $VALGRIND_SOURCE/include -isystem $VALGRIND_SOURCE/VEX/pub"
    VALGRIND_CPPFLAGS="$VALGRIND_CPPFLAGS -isystem $VALGRIND_SOURCE/callgrind" # for callgrind.h
    VALGRIND_LDFLAGS="-L$VALGRIND_SOURCE/coregrind -L$VALGRIND_SOURCE/VEX"
], ["$PKG_CONFIG" --exists valgrind], [
    valgrind_package=valgrind
    valgrind_prefix=$("$PKG_CONFIG" --variable=prefix valgrind)
    valgrind_libdir=$("$PKG_CONFIG" --variable=libdir valgrind)
    VALGRIND=$valgrind_prefix/bin/valgrind
    VALGRIND_TOOL_DIR=$valgrind_prefix/libexec/valgrind
    test -d "$VALGRIND_TOOL_DIR" || VALGRIND_TOOL_DIR=$valgrind_libdir/valgrind
    VALGRIND_CPPFLAGS="-isystem $("$PKG_CONFIG" --variable=includedir valgrind)"
    VALGRIND_LDFLAGS=-L$valgrind_libdir/valgrind
], [
    AC_MSG_RESULT([no])
    AC_MSG_ERROR([pkg-config finds no Valgrind: install it (Fedora: valgrind-devel), or add its lib/pkgconfig to PKG_CONFIG_PATH.])
])
VALGRIND_VERSION=$("$PKG_CONFIG" --modversion "$valgrind_package")
VALGRIND_ARCH=$("$PKG_CONFIG" --variable=arch "$valgrind_package")
VALGRIND_LOAD_ADDRESS=$("$PKG_CONFIG" --variable=valt_load_address "$valgrind_package")
valgrind_platform=$("$PKG_CONFIG" --variable=platform "$valgrind_package")
AC_MSG_RESULT([$VALGRIND_VERSION for $valgrind_platform])

AS_IF([! "$PKG_CONFIG" --atleast-version=3.18 "$valgrind_package"],
    [AC_MSG_ERROR([ctrace needs Valgrind 3.18 or later, but this is $VALGRIND_VERSION.])])
AS_CASE([$valgrind_platform], [amd64-linux|x86-linux|arm64-linux], [],
    [AC_MSG_ERROR([ctrace runs on Linux on amd64, x86 and arm64, but this Valgrind is for $valgrind_platform.])])
AS_IF([test ! -f "$VALGRIND_TOOL_DIR/vgpreload_core-$valgrind_platform.so"],
    [AC_MSG_ERROR([This Valgrind is incomplete: $VALGRIND_TOOL_DIR has no vgpreload_core-$valgrind_platform.so.])])
AS_IF([test ! -x "${VALGRIND%valgrind}vgdb"], [lacks_vgdb=yes])

AC_DEFINE_UNQUOTED([LINKED_VALGRIND_VERSION], ["$VALGRIND_VERSION"], [The Valgrind core in the tool.])
AC_SUBST([VALGRIND])
AC_SUBST([VALGRIND_ARCH])
AC_SUBST([VALGRIND_CPPFLAGS])
AC_SUBST([VALGRIND_LDFLAGS])
AC_SUBST([VALGRIND_LOAD_ADDRESS])
AC_SUBST([VALGRIND_SOURCE])
AC_SUBST([VALGRIND_TOOL_DIR])
AC_SUBST([VALGRIND_VERSION])
])

# CTRACE_IF_TOOL_BUILDS(ARCH, FLAGS, IF-YES, IF-NO)
# Whether the compiler, given FLAGS, finds what a tool for ARCH needs: libgcc, Valgrind's libraries, and the types in
# the C library's headers. Arch Linux has the 32-bit libraries even where it lacks the 32-bit headers.
AC_DEFUN([CTRACE_IF_TOOL_BUILDS], [
AC_MSG_CHECKING([whether a tool builds for $1])
AC_LANG_CONFTEST([AC_LANG_SOURCE([[
#include <elf.h>
#include <stdint.h>
void _start(void) {}]])])
AS_IF([$CC $2 -static -nostdlib -o conftest conftest.c $VALGRIND_LDFLAGS \
           -lcoregrind-$1-linux -lvex-$1-linux -lgcc >&AS_MESSAGE_LOG_FD 2>&1],
    [AC_MSG_RESULT([yes]); $3], [AC_MSG_RESULT([no]); $4])
rm -f conftest conftest.c
])

# CTRACE_CHOOSE_PLATFORMS
# Sets TOOL_ARCHES: Valgrind's primary architecture, and x86 beside amd64 where that builds and is not turned off.
AC_DEFUN([CTRACE_CHOOSE_PLATFORMS], [
AC_ARG_ENABLE([x86], [AS_HELP_STRING([--disable-x86],
    [on amd64, build no tool for 32-bit programs; --enable-x86 insists on one])])
AS_IF([test "$VALGRIND_ARCH" = x86], [primary_flags=-m32])
CTRACE_IF_TOOL_BUILDS([$VALGRIND_ARCH], [$primary_flags], [TOOL_ARCHES=$VALGRIND_ARCH],
    [AC_MSG_ERROR([$CC cannot link with Valgrind's static libraries (Fedora: valgrind-tools-devel).])])
AS_IF([test "$VALGRIND_ARCH" = amd64 && test "$enable_x86" != no],
    [CTRACE_IF_TOOL_BUILDS([x86], [-m32], [TOOL_ARCHES="$TOOL_ARCHES x86"], [:])])
AS_CASE(["$enable_x86:$TOOL_ARCHES"],
    [no:x86], [AC_MSG_ERROR([--disable-x86 leaves nothing to build, since this Valgrind is for x86 alone.])],
    [yes:amd64|yes:arm64],
    [AC_MSG_ERROR([--enable-x86 needs Valgrind's libraries for x86, and a 32-bit libc and libgcc (Debian: gcc-multilib).])])
AC_SUBST([TOOL_ARCHES])
])

# CTRACE_CHECK_PRIVATE_SYMBOLS
# The tool declares for itself the symbols of the core that no installed header does, and wraps some others.
# Those declarations, which start in the first column, are the list that the libraries are checked against.
AC_DEFUN([CTRACE_CHECK_PRIVATE_SYMBOLS], [
# Only gcc-nm is sure to read the libraries of a Valgrind that was configured with --enable-lto.
AC_CHECK_TOOLS([NM], [gcc-nm nm])
AC_MSG_CHECKING([whether Valgrind has the private symbols that the tool uses])
for flag in $VALGRIND_LDFLAGS; do
    $NM -g --defined-only "${flag@%:@-L}"/lib*-$VALGRIND_ARCH-linux.a 2>&AS_MESSAGE_LOG_FD
done | sed 's/.* //' >conftest.defined
find "$srcdir/ct/tool" -name '*.[[ch]]' '(' ! -path '*/amd64/*' -o -path "*/$VALGRIND_ARCH/*" ')' -exec cat {} + |
          sed -n -e 's/^[[A-Za-z]][[^(]]*[[ *]]VG_(\([[A-Za-z0-9_]]*\)).*/vgPlain_\1/p' \
                 -e 's/^[[A-Za-z]][[^(]]*[[ *]]ML_(\([[A-Za-z0-9_]]*\)).*/vgModuleLocal_\1/p' \
                 -e 's/^[[A-Za-z]][[^(]]*[[ *]]__real_\([[A-Za-z0-9_]]*\).*/\1/p' |
    sort -u >conftest.wanted
AS_IF([test ! -s conftest.wanted], [AC_MSG_ERROR([$srcdir/ct/tool declares no private symbol, so the check is broken.])])
missing=$(grep -vxF -f conftest.defined conftest.wanted | paste -s -d ' ' -)
rm -f conftest.defined conftest.wanted
AS_IF([test -z "$missing"], [AC_MSG_RESULT([yes])], [
    AC_MSG_RESULT([no])
    AC_MSG_ERROR([ctrace cannot use this Valgrind $VALGRIND_VERSION, whose libraries lack: $missing.])])
])
