#include "server/routes/outreach.h"

enum {
    MOST_ERRORS = 50,
};

void lag_outreach_init(struct lag_outreach *outreach, const struct lag_server *server)
{
    *outreach = (struct lag_outreach){0};
    lag_reading_options_init(&outreach->options);
    outreach->options.threads = server->options.threads;
    outreach->options.opens_no_paths = true;
    outreach->options.client = lag_client_for(server);
    lag_all_peers(outreach->options.client, &outreach->peers, &outreach->account.errors);
}

void lag_outreach_deinit(struct lag_outreach *outreach)
{
    lag_client_destroy(outreach->options.client);
    lag_reading_options_deinit(&outreach->options);
    lag_account_deinit(&outreach->account);
    free(outreach->peers.items);
}

void lag_take_in_fleet(struct lag_outreach *outreach, const struct lag_selection *selection,
                       struct lag_intake *ret)
{
    lag_intake_init(ret, &outreach->options, NULL, 0);
    lag_list_logs(outreach->options.client, &outreach->peers, selection, &ret->listing,
                  &ret->account.errors);
    lag_take_in_listing(ret);
}

void lag_end_with_errors(struct lag_http_call *call, const struct lag_account *account)
{
    LAG_AUTO_FREE char *expired = lag_describe_remark(account, LAG_REMARK_EXPIRED);

    lag_json_open(&call->answer, "errors", '[');
    for (size_t i = 0; i < account->errors.count && i < MOST_ERRORS; i++)
        lag_json_string(&call->answer, NULL, account->errors.items[i]->message);
    if (expired)
        lag_json_string(&call->answer, NULL, expired);
    lag_json_close(&call->answer, ']');
    lag_json_end_item(&call->answer);
}
