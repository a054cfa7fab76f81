/* The check that the tool runs under the Valgrind that it was built with. */
#ifndef TOOL_LAUNCHER_VERSION_H
#define TOOL_LAUNCHER_VERSION_H

/* Warns, even under -q, if the versions differ. It costs one read of a small file. */
void launcher_version_check(void);

#endif
