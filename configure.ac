AC_INIT([ctrace], [1.0.0])
AC_CONFIG_SRCDIR([ct/tool/local.mk])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_LN_S
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([ctrace needs pkg-config, which Debian calls pkgconf])])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

CTRACE_FIND_VALGRIND
CTRACE_CHOOSE_PLATFORMS
CTRACE_CHECK_PRIVATE_SYMBOLS

AC_ARG_ENABLE([self-test], [AS_HELP_STRING([--disable-self-test],
    [do not end `make' by profiling a small program, for machines on which Valgrind cannot run])])
AM_CONDITIONAL([SELF_TEST], [test "$enable_self_test" != no && test "$cross_compiling" = no])

# See tool_is_registered in packaging/install.mk.
AS_IF([test "$prefix" = NONE], [AC_SUBST([UNCHOSEN_PREFIX], [$ac_default_prefix])])

PKG_CHECK_MODULES([GLIB], [glib-2.0 gio-2.0], [],
    [AC_MSG_ERROR([ctrace_annotate needs GLib's development files (Debian: libglib2.0-dev).])])
PKG_CHECK_MODULES([LIBDW], [libdw libelf], [],
    [AC_MSG_ERROR([ctrace_annotate needs the development files of elfutils (Debian: libdw-dev).])])
PKG_CHECK_MODULES([GLIB_CORE], [glib-2.0])
PKG_CHECK_MODULES([LZMA], [liblzma], [],
    [AC_MSG_ERROR([ctrace needs the development files of xz (Debian: liblzma-dev).])])
AC_SEARCH_LIBS([dlopen], [dl])
# Without these two, compressed debug information is left to libelf. See ct/profile/dwarf/elf_file.c.
AC_CHECK_HEADER([libdeflate.h], [AC_CHECK_LIB([deflate], [libdeflate_zlib_decompress])])
AC_CHECK_HEADER([zstd.h], [AC_CHECK_LIB([zstd], [ZSTD_decompress])])
PKG_CHECK_MODULES([ZLIB], [zlib], [],
    [AC_MSG_ERROR([ctrace_annotate needs zlib's development files (Debian: zlib1g-dev).])])
PKG_CHECK_MODULES([JSON_C], [json-c], [],
    [AC_MSG_ERROR([ctrace_bench needs json-c's development files (Debian: libjson-c-dev).])])
AC_CHECK_LIB([iberty], [cplus_demangle], [:],
    [AC_MSG_ERROR([ctrace_annotate needs libiberty (Debian: libiberty-dev; Fedora: binutils-devel).])])
AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [has_demangle_header=yes; break])
AS_IF([test -z "$has_demangle_header"],
    [AC_MSG_ERROR([ctrace needs libiberty's demangle.h (Debian: libiberty-dev; Fedora: binutils-devel).])])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test -n "$lacks_vgdb"],
    [AC_MSG_WARN([this Valgrind has no vgdb (Fedora: valgrind-gdb), without which ctrace_control cannot work.])])
