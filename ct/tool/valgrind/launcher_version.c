/* Warns when the Valgrind that started the tool is not the one whose core the tool contains. Nothing in
 * Valgrind checks this, and the core then runs with another release's preload library and vgdb.
 *
 * Running the launcher to ask would slow every start, so the version comes from the config.h installed with
 * it. An installation without that header goes unchecked. */
#include "tool/valgrind/launcher_version.h"

#include "tool/valgrind/core.h"

#include "pub_tool_libcfile.h"
#include "pub_tool_mallocfree.h"

enum { HEADER_LIMIT = 64 * 1024 };

/* Returns the start of the launcher's config.h, to be freed, or NULL. */
static HChar *read_header(const HChar *launcher)
{
    HChar path[VKI_PATH_MAX];
    VG_(snprintf)(path, sizeof path, "%s/../include/valgrind/config.h", VG_(dirname)(launcher));
    Int descriptor = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (descriptor < 0)
        return NULL;
    HChar *text = VG_(malloc)("ctrace.launcher_version", HEADER_LIMIT + 1);
    Int length = VG_(read)(descriptor, text, HEADER_LIMIT);
    text[length > 0 ? length : 0] = '\0';
    VG_(close)(descriptor);
    return text;
}

void launcher_version_check(void)
{
    static const HChar key[] = "#define VERSION \"";
    const HChar *launcher = VG_(name_of_launcher);
    HChar *header = launcher ? read_header(launcher) : NULL;
    if (!header)
        return;
    HChar *version = VG_(strstr)(header, key);
    if (version) {
        version += sizeof key - 1;
        version[VG_(strcspn)(version, "\"")] = '\0';
        if (!VG_STREQ(version, LINKED_VALGRIND_VERSION))
            core_warn("warning: built with Valgrind %s, but %s is version %s; rebuild ctrace",
                      LINKED_VALGRIND_VERSION, launcher, version);
    }
    VG_(free)(header);
}
