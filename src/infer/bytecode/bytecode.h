/* From compiled classes to what they say about their logs. */
#pragma once

#include "model/classes.h"
#include "model/program.h"

/* Without `whole`, it finds only the sites. */
void lag_study_code(const struct lag_classes *classes, bool whole, struct lag_program *ret);
