/* --format=html for whole folders of benchmarks: their table, and behind each row that benchmark's own page.
 */
#ifndef ANNOTATE_HTML_SUITE_H
#define ANNOTATE_HTML_SUITE_H

#include "annotate/suite/standings.h"

suite_writer html_write_suite;

#endif
