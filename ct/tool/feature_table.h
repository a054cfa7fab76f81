/* The one list of the tool's features (run/features.h). */
#ifndef TOOL_FEATURE_TABLE_H
#define TOOL_FEATURE_TABLE_H

/* Call once the options are read. */
void feature_table_init(void);

#endif
