/* A browser that follows a link sends no token, so a report is kept for a while under a random id.
 */
#include "pipeline/page/page.h"
#include "server/guards.h"
#include "server/routes/outreach.h"

#define SHELF_LIFE (10 * LAG_MINUTE)

enum {
    REPORTS_KEPT = 4,
};

struct lag_report_shelf {
    pthread_mutex_t lock;
    size_t next;
    struct report {
        struct lag_uuid id;
        lag_time end;
        lag_buffer page;
    } reports[REPORTS_KEPT];
};

struct lag_report_shelf *lag_report_shelf_create(void)
{
    struct lag_report_shelf *shelf = lag_new(struct lag_report_shelf);

    pthread_mutex_init(&shelf->lock, NULL);
    return shelf;
}

void lag_report_shelf_destroy(struct lag_report_shelf *shelf)
{
    for (size_t i = 0; shelf && i < REPORTS_KEPT; i++)
        free(shelf->reports[i].page.items);
    free(shelf);
}

static struct lag_uuid shelve(struct lag_report_shelf *shelf, lag_buffer page)
{
    struct lag_uuid id = lag_new_uuid();

    pthread_mutex_lock(&shelf->lock);

    struct report *report = &shelf->reports[shelf->next++ % REPORTS_KEPT];
    free(report->page.items);
    *report = (struct report){id, lag_now() + SHELF_LIFE, page};
    pthread_mutex_unlock(&shelf->lock);
    return id;
}

/* The argument is what the commands that it suggests are to be given. */
static lag_buffer make_report(const struct lag_study *study, const char *argument)
{
    LAG_CLEANUP(lag_diagnosis_deinit) struct lag_diagnosis diagnosis = {0};
    lag_buffer page = {0};

    lag_study_diagnose(study, NULL, &diagnosis);

    struct lag_diagnosis_view view = lag_view_of(study, &diagnosis, &argument, 1);
    lag_study_quote(study, LAG_MOST_FINDINGS_IN_A_PAGE, &diagnosis);
    lag_make_page(study, &view, &(struct lag_page_options){LAG_DEFAULT_PAGE_BUDGET}, &page);
    return page;
}

static void report_on(struct lag_http_call *call, const char *run)
{
    struct lag_server *server = call->server;
    LAG_AUTO_FREE char *escaped = lag_escape_for_url(run);
    LAG_AUTO_FREE char *argument =
        lag_format("%s%s%s", server->options.catalog ?: server->url, *run ? "/runs/" : "", escaped);
    LAG_AUTO_OUTREACH struct lag_outreach outreach;
    LAG_CLEANUP(lag_intake_deinit) struct lag_intake intake;
    LAG_CLEANUP(lag_study_deinit) struct lag_study study;

    lag_outreach_init(&outreach, server);
    lag_take_in_fleet(&outreach, &(struct lag_selection){run}, &intake);
    lag_study_init(&study, &intake);
    if (lag_study_is_empty(&study) && !study.activities.list.count) {
        lag_refuse(call, MHD_HTTP_UNPROCESSABLE_CONTENT, "%s",
                   intake.account.errors.count
                       ? intake.account.errors.items[0]->message
                       : "there are no records to report on; choose another run");
        return;
    }

    LAG_AUTO_FREE char *url =
        lag_format("/reports/%s", shelve(server->reports, make_report(&study, argument)).text);
    lag_json_open(&call->answer, NULL, '{');
    lag_json_string(&call->answer, "url", url);
    lag_end_with_errors(call, &intake.account);
}

void lag_serve_new_report(struct lag_http_call *call)
{
    const struct lag_json_node *body = lag_json_body(call);
    LAG_AUTO_FREE char *run = lag_format("%.*s", LAG_TEXT_ARGS(lag_json_get_text(body, "run")));

    if (body)
        report_on(call, run);
}

void lag_serve_report(struct lag_http_call *call)
{
    struct lag_report_shelf *shelf = call->server->reports;

    pthread_mutex_lock(&shelf->lock);
    for (const struct report *report = shelf->reports; report < shelf->reports + REPORTS_KEPT;
         report++) {
        if (lag_is_same_secret(lag_text_of(call->id.text), report->id.text) &&
            lag_now() < report->end)
            lag_append(&call->answer.pending, lag_buffer_text(&report->page));
    }
    pthread_mutex_unlock(&shelf->lock);
    if (!call->answer.pending.count)
        lag_refuse(call, MHD_HTTP_NOT_FOUND,
                   "this report is no longer kept; make it again on the server's page");
}
