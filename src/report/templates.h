/* Templates, which are numbered from 1 in order of frequency. */
#pragma once

#include "model/template.h"
#include "report/output.h"

void lag_write_templates(struct lag_output *output, const struct lag_templates *templates,
                         size_t most);
void lag_write_templates_json(struct lag_output *output, const struct lag_templates *templates,
                              const lag_sources *sources, size_t most);

/* One record's template. Both return whether writing still works. */
bool lag_write_template_use(struct lag_output *output, const struct lag_templates *templates,
                            uint32_t template, const struct lag_places *places,
                            struct lag_place place);
bool lag_write_template_use_json(struct lag_output *output, uint32_t template,
                                 const lag_sources *sources, struct lag_place place);
