/* For the web page, the server is the client of all servers that it knows, and of itself. */
#pragma once

#include "pipeline/intake.h"
#include "server/routes/routes.h"

/* It reads no path. */
struct lag_outreach {
    struct lag_reading_options options;
    lag_peers peers;
    struct lag_account account;
};

void lag_outreach_init(struct lag_outreach *outreach, const struct lag_server *server);
void lag_outreach_deinit(struct lag_outreach *outreach);

#define LAG_AUTO_OUTREACH LAG_CLEANUP(lag_outreach_deinit)

void lag_take_in_fleet(struct lag_outreach *outreach, const struct lag_selection *selection,
                       struct lag_intake *ret);

/* Ends the answer with its `errors`. */
void lag_end_with_errors(struct lag_http_call *call, const struct lag_account *account);
