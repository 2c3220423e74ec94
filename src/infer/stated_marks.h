/* A reader knows which lines tell of its spans, and the summary knows the records of those lines.
 */
#pragma once

#include "model/run.h"
#include "summary/summary.h"

/*
 * Takes marks that have only a span and a line, where line 0 stands for a whole log, and makes them
 * those of the records there. Lines that start no record, or were filtered out, lose their marks.
 */
void lag_complete_stated_marks(const struct lag_summary *summary,
                               const struct lag_templates *templates, lag_runs *runs);
