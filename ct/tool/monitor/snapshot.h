/* The monitor commands that show all stacks at once. */
#ifndef TOOL_SNAPSHOT_H
#define TOOL_SNAPSHOT_H

void snapshot_print_stacks(const char *argument);
/* `glob` picks functions and labels by name. */
void snapshot_print_active(const char *glob);

#endif
