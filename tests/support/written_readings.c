#include "support/written_readings.h"

enum {
    ORIGIN = 1711360800,
    SECONDS_OF_A_STRETCH = 5,
};

#define MICROSECONDS 1e6

const char *written_performance_log(int start, const struct written_stretch *stretches,
                                    size_t count)
{
    struct written_stretch sum = {0};
    lag_buffer log = {0};

    lag_append_string(&log, "# timestamp workers_connected workers_idle tasks_waiting "
                            "tasks_on_workers total_cores committed_cores tasks_done bandwidth "
                            "time_execute_good time_send time_application time_polling\n");
    for (size_t i = 0; i < count; i++) {
        const struct written_stretch *now = &stretches[i];
        int age = (int)i * SECONDS_OF_A_STRETCH;

        sum.done += now->done;
        sum.execution += now->execution;
        sum.transfer += now->transfer;
        sum.think += now->think;
        lag_append_format(
            &log, "%d000000 %d %d %d %d %d %d %d 1.5 %.0f %.0f %.0f %.0f\n", ORIGIN + start + age,
            now->workers, now->idle_workers, now->waiting, now->running, now->workers, now->running,
            sum.done, sum.execution * MICROSECONDS, sum.transfer * MICROSECONDS,
            sum.think * MICROSECONDS, (age - sum.transfer - sum.think) * MICROSECONDS);
    }
    return until_test_ends(lag_buffer_take(&log));
}
