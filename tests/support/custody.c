#include "support/custody.h"

#include <signal.h>

static const char functions[] =
    "set -eE; trap 'echo \"failed: $BASH_COMMAND\" >&2' ERR\n"
    /* field EXPRESSION: a line for each log, in the order of the listing */
    "field() { call $S/logs | jq -r \"$1\"; }\n"
    /* url NAME and raw NAME: of the log whose name ends so */
    "url() { field \"select(.name | endswith(\\\"$1\\\")).url\"; }\n"
    "raw() { call -f $(url $1)/raw; }\n"
    /* everything: the bytes of all logs */
    "everything() { for log in $(field .url); do call -f $log/raw; done; }\n"
    /* upload QUERY: of standard input; prints the URL */
    "upload() { call -f --data-binary @- \"$S/logs?$1\" | jq -r .url; }\n"
    "status() { call -o answer -w '%{http_code}\\n' \"$@\"; }\n"
    "metric() { call $S/metrics | sed -n \"s/^lagstitch_$1 //p\"; }\n"
    "manifest() { sqlite3 -cmd '.timeout 60000' S/manifest.sqlite \"$1\"; }\n"
    "capture() { lagstitch capture --quiet --dir ${CUSTODY:-$TOP/S} \"$@\"; }\n"
    /* lines FIRST LAST: of 51 bytes each */
    "lines() { seq -f '2026-03-01 10:00:00 INFO step %06g went as hoped' $1 $2; }\n"
    "await() { local end=$((SECONDS + 60)); while ((SECONDS < end)); do eval \"$1\" && return; "
    "sleep .02; done; "
    "echo \"never: $1\" >&2; exit 99; }\n"
    "TOP=$PWD; export TOP; export -f lines await\n";

const char *with_custody(const char *script)
{
    setenv("CUSTODY_FUNCTIONS", functions, true);

    struct result result = shell("eval \"$CUSTODY_FUNCTIONS\"\n%s", script);
    if (result.status)
        fail_msg("%s\nafter printing:\n%s", result.err, result.out);
    return result.out;
}

void restart(const char *flags)
{
    stop_server("S", SIGKILL);
    start_server("S", "%s", flags);
}
