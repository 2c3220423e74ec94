/* remote ls, get and rm. */
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/home.h"
#include "base/parallel.h"
#include "base/units.h"
#include "cli/remote.h"
#include "report/json.h"

enum {
    LOGS_FOR_PEOPLE = 100,
    SHOWN_OF_AN_ID = 8,
    TYPE_WIDTH = 14,
    STATE_WIDTH = 11,
    COPIES_AT_ONCE = 8,
};

static void put_column(struct lag_output *output, const char *word, size_t width)
{
    lag_put_blanks(output, width - lag_put_safe(output, lag_text_of(word), width - 1));
}

static void put_row(struct lag_output *output, const struct lag_listed_log *log)
{
    lag_put(output, "%.*s  ", SHOWN_OF_AN_ID, log->id.text);
    put_column(output, log->type, TYPE_WIDTH);
    put_column(output, log->state, STATE_WIDTH);
    lag_put(output, "%9s  %9s  ", lag_say_size((double)log->size).text,
            lag_say_count(log->records).text);
    lag_set_style(output, log->errors ? LAG_STYLE_RED : LAG_STYLE_DIM);
    lag_put(output, "%6s  ", lag_say_count(log->errors).text);
    lag_set_style(output, LAG_STYLE_PLAIN);
    lag_put_name(output, log->path);
    lag_end_line(output);
}

static void put_totals(struct lag_output *output, const struct lag_listing *listing, size_t shown)
{
    LAG_AUTO_MAP struct lag_map servers = {0};
    double size = 0;

    lag_for_each (log, &listing->logs) {
        lag_map_tally(&servers, (uintptr_t)log->peer);
        size += (double)log->size;
    }
    lag_put(output, "\n%s, %s, on %s", lag_say_amount(listing->logs.count, "log").text,
            lag_say_size(size).text, lag_say_amount(servers.count, "server").text);
    if (shown < listing->logs.count)
        lag_put(output, "; the first %zu are shown, and --top shows more", shown);
    lag_end_line(output);
}

void list_remote_logs(struct remote_job *job)
{
    const struct settings *settings = &job->session->settings;
    struct lag_output *output = &job->session->output;
    size_t shown = LAG_MIN(most_items(settings, LOGS_FOR_PEOPLE), job->listing.logs.count);

    for (size_t i = 0; settings->json && i < shown; i++) {
        lag_append_string(&output->pending, job->listing.logs.items[i].line);
        lag_end_line(output);
    }
    if (settings->json)
        return;

    lag_set_style(output, LAG_STYLE_DIM);
    lag_put(output, "%-*s  %-*s%-*s%9s  %9s  %6s  %s", SHOWN_OF_AN_ID, "ID", TYPE_WIDTH, "TYPE",
            STATE_WIDTH, "STATE", "SIZE", "RECORDS", "ERRORS", "RUN/SERVER/NAME");
    lag_set_style(output, LAG_STYLE_PLAIN);
    lag_end_line(output);
    for (size_t i = 0; i < shown; i++)
        put_row(output, &job->listing.logs.items[i]);
    put_totals(output, &job->listing, shown);
}

static bool print_piece(void *context, struct lag_text piece)
{
    struct lag_output *output = context;

    put_log_text(output, piece);
    lag_output_flush(output);
    return !output->error;
}

struct copy {
    struct remote_job job; /* with errors of its own */
    lag_errors errors;
    const struct lag_listed_log *log;
    char *path;
    struct lag_draft draft;
};

static bool write_piece(void *context, struct lag_text piece)
{
    struct copy *copy = context;
    struct lag_error *error = lag_write_all(copy->draft.descriptor, piece, copy->path);

    if (error)
        lag_push(&copy->errors, error);
    return !error;
}

/* It appears only when it is whole. It has the log's date, by which stamps without a year are read.
 */
static void copy_log(void *context, size_t index)
{
    struct copy *copy = &((struct copy *)context)[index];
    LAG_AUTO_FREE char *folder = lag_duplicate(copy->path);
    int failure = lag_make_private_folders(dirname(folder));
    struct lag_error *error = failure ? lag_error_from_errno(failure, "create it", folder)
                                      : lag_open_draft(folder, &copy->draft);

    copy->job.errors = &copy->errors;
    if (!error && read_log(&copy->job, copy->log, 0, write_piece, copy)) {
        (void)futimens(
            copy->draft.descriptor,
            (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {copy->log->modified / LAG_SECOND}});
        error = lag_publish_draft(&copy->draft, lag_text_of(""), copy->path);
    }
    if (error)
        lag_push(&copy->errors, error);
    if (!failure)
        lag_draft_deinit(&copy->draft);
}

static void copy_logs(struct remote_job *job, const char *folder)
{
    struct lag_output *output = &job->session->output;
    size_t count = job->listing.logs.count;
    LAG_AUTO_FREE struct copy *copies = lag_new_array(struct copy, count);
    size_t copied = 0;

    for (size_t i = 0; i < count; i++)
        copies[i] = (struct copy){*job, .log = &job->listing.logs.items[i],
                                  lag_format("%s/%s", folder, job->listing.logs.items[i].path)};
    lag_parallel_for(count, COPIES_AT_ONCE, copy_log, copies);

    for (struct copy *copy = copies; copy < copies + count; copy++) {
        copied += !copy->errors.count;
        if (job->session->settings.json && !copy->errors.count) {
            open_item_for(output, copy->log);
            lag_json_string(output, "copy", copy->path);
            lag_json_end_item(output);
        }
        lag_for_each (error, &copy->errors)
            lag_push(job->errors, *error);
        free(copy->errors.items);
        free(copy->path);
    }
    tell("copied %s to %s", lag_say_amount(copied, "log").text, folder);
}

void get_remote_logs(struct remote_job *job)
{
    const char *folder = job->session->settings.output_path;

    if (folder && strcmp(folder, LAG_STANDARD_INPUT) != 0)
        copy_logs(job, folder);
    else if (job->listing.logs.count > 1 && !folder)
        lag_push(
            job->errors,
            lag_error_create("%s match; give -o FOLDER to copy them, or -o - for one after another",
                             lag_say_amount(job->listing.logs.count, "log").text));
    else
        lag_for_each (log, &job->listing.logs)
            read_log(job, log, 0, print_piece, &job->session->output);
}

static bool is_named_in_full(const struct remote_job *job, const struct lag_listed_log *log)
{
    lag_for_each (selector, &job->selectors) {
        if (log->is_named || strcmp(*selector, log->path) == 0 ||
            lag_text_starts_with(lag_text_of(log->id.text), *selector))
            return true;
    }
    return false;
}

/* Custody may hold the only copy, so a pattern that may have caught too much needs a second word.
 */
static bool may_delete(struct remote_job *job)
{
    size_t unnamed = 0;

    lag_for_each (log, &job->listing.logs)
        unnamed += !is_named_in_full(job, log);
    if (job->session->settings.remote.is_forced ||
        (!unnamed && job->listing.logs.count <= job->selectors.count))
        return true;
    lag_push(
        job->errors,
        lag_error_create(
            "nothing was deleted: this matches %s; see them with remote ls, and then add --force",
            lag_say_amount(job->listing.logs.count, "log").text));
    return false;
}

void delete_remote_logs(struct remote_job *job)
{
    struct lag_output *output = &job->session->output;
    LAG_AUTO_EXCHANGES lag_exchanges exchanges = {0};
    size_t deleted = 0;

    if (!may_delete(job))
        return;
    lag_for_each (log, &job->listing.logs)
        lag_add_exchange(&exchanges, log->peer, "DELETE", "/logs/%s", log->id.text);
    lag_send(job->client, &exchanges);

    for (size_t i = 0; i < exchanges.count; i++) {
        bool is_deleted = lag_exchange_succeeded(&exchanges.items[i], job->errors);

        deleted += is_deleted;
        if (is_deleted && job->session->settings.json) {
            open_item_for(output, &job->listing.logs.items[i]);
            lag_json_end_item(output);
        }
    }
    tell("deleted %s", lag_say_amount(deleted, "log").text);
}
