/*
 * Template mining over the distinct shapes of a summary, with one configuration for all logs.
 * Wordings that differ in one word are merged when that place shows enough different words.
 */
#pragma once

#include "model/template.h"
#include "summary/summary.h"

void lag_mine_templates(const struct lag_summary *summary, struct lag_templates *ret);
