/* Reading what managers say of their load, from finished logs and from those that grow. */
#pragma once

#include "formats/managers/managers.h"
#include "model/capacity.h"
#include "pipeline/study.h"

/* Reads those files again that the scan found to hold such logs. The managers are settled. */
void lag_load_managers(struct lag_study *study);

/* Each with the best account of its tasks that the study has, in the order of their starts. */
void lag_list_managers(const struct lag_study *study, lag_managers *ret);

/* Leaves out what is not from --since to --until. Categories that --where rejects remain as load.
 */
void lag_filter_manager(const struct lag_reading_options *options, struct lag_manager *manager);

struct lag_capacity_stream {
    const struct lag_capacity_options *options;
    lag_time width;
    void *context;
    void (*visit)(void *context, const struct lag_manager *manager,
                  const struct lag_capacity *window);
    bool (*passed_round)(void *context); /* returns whether to go on */
};

/* Follows the inputs, and visits each window as it closes. Returns how many managers there were. */
size_t lag_stream_capacity(struct lag_intake *intake, const struct lag_capacity_stream *stream);

/* Steps of those. A log's name is borrowed, and `joined` has its managers' places in `all`. */
struct lag_manager_log lag_start_manager_log(struct lag_intake *intake,
                                             const struct lag_content *content,
                                             enum lag_manager_form form, uint32_t source);
void lag_join_manager_log(struct lag_manager_log *log, lag_indexes *joined, lag_managers *all);
void lag_account_for_manager_log(struct lag_account *account, const struct lag_manager_log *log);
