/*
 * SIGKILL at random moments loses nothing that was acknowledged: by an answer of success, by a
 * monitor's announcement, by a write through a link, or by a size in a listing.
 */
#include <curl/curl.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/uuid.h"
#include "input/scratch.h"
#include "support/servers.h"

/* Of the log's key and the line's number. A log's name ends in its key. */
#define LINE "2026-03-01 10:00:00 INFO log %05d step %07d\n"
#define FLAGS "--watch w"

enum {
    ROUNDS = 200,
    SEED = 20260301,
    LINE_SIZE = 48,
    MOST_BYTES_AT_ONCE = 20000,
    MOST_LINES_OF_A_TASK = 1000,
    MOST_TICKS = 40,
    TICK_MICROSECONDS = 1000,
    RECENT_LOGS = 12,
    FIRST_FAILURE_STATUS = 300,
    FILE_MODE = 0600,
    DECIMAL = 10,
};

enum kind {
    UPLOADED,
    CAPTURED,
    WATCHED,
    KINDS,
};

enum fate {
    UNCERTAIN, /* the answer to its upload or its deletion never came */
    KEPT,
    DELETED,
};

struct log {
    enum kind kind;
    enum fate fate;
    struct lag_uuid id; /* once it is acknowledged */
    size_t size;        /* likewise */
    size_t compared;    /* of its bytes */
    bool is_listed;
};

struct trial {
    uint64_t seed;
    LAG_VECTOR(struct log) logs; /* by key */
    const char *url;
    CURL *curl;
    struct curl_slist *headers;
    lag_buffer answer;

    size_t watched; /* the key of the file that grows */
    size_t watched_size;
    size_t killed_monitors;
};

/* It lets the watched file grow until the moment has come. */
struct killer {
    struct trial *trial;
    uint64_t seed;
    pid_t server;
    pid_t monitor; /* or 0 to spare it */
};

/* To be freed. */
static char *content_of(size_t key, size_t start, size_t size)
{
    LAG_AUTO_VECTOR lag_buffer lines = {0};

    for (size_t line = start / LINE_SIZE; line * LINE_SIZE <= start + size; line++)
        lag_append_format(&lines, LINE, (int)key, (int)line);
    return lag_format("%.*s", (int)size, lines.items + start % LINE_SIZE);
}

static size_t add_log(struct trial *trial, enum kind kind)
{
    lag_push(&trial->logs, (struct log){kind});
    return trial->logs.count - 1;
}

static size_t take_answer(char *bytes, size_t size, size_t count, void *answer)
{
    lag_append(answer, (struct lag_text){bytes, size * count});
    return size * count;
}

/* Takes over the path. Returns whether an answer came, which must then be one of success. */
static bool ask(struct trial *trial, const char *method, char *path, const char *body)
{
    LAG_AUTO_FREE char *url = lag_format("%s%s", trial->url, path);
    long status = 0;

    free(path);
    trial->answer.count = 0;
    curl_easy_setopt(trial->curl, CURLOPT_URL, url);
    curl_easy_setopt(trial->curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(trial->curl, CURLOPT_POSTFIELDS, body);
    if (curl_easy_perform(trial->curl) != CURLE_OK)
        return false;

    curl_easy_getinfo(trial->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status >= FIRST_FAILURE_STATUS)
        fail_msg("%s %s: %s", method, url, lag_buffer_string(&trial->answer));
    return true;
}

static void acknowledge(struct log *log, const char *line)
{
    json_t *item = json_loads(line, 0, NULL);

    assert_true(lag_parse_uuid(lag_text_of(string_field(item, "uuid")), &log->id));
    log->fate = KEPT;
    json_decref(item);
}

static void check_entry(struct trial *trial, const json_t *entry)
{
    const char *name = string_field(entry, "name");
    const char *mark = strstr(name, "key") ?: "";
    size_t size = (size_t)number_field(entry, "size");

    if (!*mark)
        fail_msg("%s has lost its name", name);

    struct log *log = &trial->logs.items[strtoul(mark + strlen("key"), NULL, DECIMAL)];
    if (log->is_listed || log->fate == DELETED)
        fail_msg("%s is there twice, or has come back", name);
    if (size < log->size)
        fail_msg("%s has %zu of %zu bytes", name, size, log->size);
    if (log->id.text[0])
        assert_string_equal(log->id.text, string_field(entry, "uuid"));

    lag_parse_uuid(lag_text_of(string_field(entry, "uuid")), &log->id);
    log->fate = KEPT;
    log->size = size;
    log->is_listed = true;
}

static bool check_listing(struct trial *trial)
{
    if (!ask(trial, "GET", lag_format("/logs"), ""))
        return false;

    lag_for_each (log, &trial->logs)
        log->is_listed = false;
    for (struct lag_text rest = lag_buffer_text(&trial->answer); rest.size;) {
        struct lag_text line = lag_text_split(&rest, '\n');
        json_t *entry = json_loadb(line.data, line.size, 0, NULL);

        check_entry(trial, entry);
        json_decref(entry);
    }

    lag_for_each (log, &trial->logs) {
        if (log->fate == KEPT && !log->is_listed)
            fail_msg("key%td is lost", log - trial->logs.items);
        if (log->id.text[0] && !log->is_listed)
            log->fate = DELETED;
    }
    return true;
}

static void check_bytes(struct trial *trial, bool checks_all)
{
    for (size_t key = 0; key < trial->logs.count; key++) {
        struct log *log = &trial->logs.items[key];

        if (log->fate != KEPT || (!checks_all && log->compared >= log->size))
            continue;
        assert_true(ask(trial, "GET", lag_format("/logs/%s/raw", log->id.text), ""));

        LAG_AUTO_FREE char *wanted = content_of(key, 0, trial->answer.count);
        log->compared = trial->answer.count;
        if (log->compared < log->size || strcmp(lag_buffer_string(&trial->answer), wanted) != 0)
            fail_msg("the bytes of key%zu are wrong: %zu of %zu", key, log->compared, log->size);
    }
}

static bool upload(struct trial *trial)
{
    size_t key = add_log(trial, UPLOADED);
    size_t size = random_below(&trial->seed, MOST_BYTES_AT_ONCE);
    LAG_AUTO_FREE char *body = content_of(key, 0, size);

    if (!ask(trial, "POST", lag_format("/logs?open=true&name=key%zu", key), body))
        return false;
    acknowledge(&trial->logs.items[key], lag_buffer_string(&trial->answer));
    trial->logs.items[key].size = size;
    return true;
}

static bool append(struct trial *trial, size_t key)
{
    struct log *log = &trial->logs.items[key];
    size_t size = random_below(&trial->seed, MOST_BYTES_AT_ONCE);
    LAG_AUTO_FREE char *body = content_of(key, log->size, size);

    if (!ask(trial, "POST",
             lag_format("/logs/%s/raw?open=true&offset=%zu", log->id.text, log->size), body))
        return false;
    log->size += size;
    return true;
}

static bool delete_log(struct trial *trial, struct log *log)
{
    log->fate = UNCERTAIN;
    if (!ask(trial, "DELETE", lag_format("/logs/%s", log->id.text), ""))
        return false;
    log->fate = DELETED;
    return true;
}

/* Returns whether the server still answers. */
static bool make_request(struct trial *trial)
{
    size_t key =
        trial->logs.count - 1 -
        random_below(&trial->seed, (uint32_t)LAG_MIN(trial->logs.count, (size_t)RECENT_LOGS));
    struct log *log = &trial->logs.items[key];

    switch (random_below(&trial->seed, 6)) {
    case 0:
        return upload(trial);
    case 1:
        return log->fate != KEPT || delete_log(trial, log);
    case 2:
        return check_listing(trial);
    default:
        return log->fate != KEPT || log->kind != UPLOADED || append(trial, key);
    }
}

static void grow_watched_file(struct trial *trial, size_t size)
{
    LAG_AUTO_FREE char *path = lag_format("w/key%zu", trial->watched);
    LAG_AUTO_FREE char *bytes = content_of(trial->watched, trial->watched_size, size);
    LAG_AUTO_CLOSE int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, FILE_MODE);
    ssize_t count = write(file, bytes, size);

    trial->watched_size += (size_t)LAG_MAX(count, 0);
}

/* Without the original, a copy that falls short cannot be made good. */
static void replace_watched_file(struct trial *trial)
{
    unlink(until_test_ends(lag_format("w/key%zu", trial->watched)));
    trial->watched = add_log(trial, WATCHED);
    trial->watched_size = 0;
}

static void *kill_in_time(void *context)
{
    struct killer *killer = context;
    uint32_t ticks = 1 + random_below(&killer->seed, MOST_TICKS);
    uint32_t monitors_tick = random_below(&killer->seed, ticks);

    for (uint32_t tick = 0; tick < ticks; tick++) {
        grow_watched_file(killer->trial, random_below(&killer->seed, 4 * LINE_SIZE));
        usleep(random_below(&killer->seed, 2 * TICK_MICROSECONDS));
        if (killer->monitor && tick == monitors_tick)
            kill(killer->monitor, SIGKILL);
    }
    kill(killer->server, SIGKILL);
    return NULL;
}

/* The task notes each line that it has written by a byte in a tally. */
static pid_t start_task(struct trial *trial, size_t key)
{
    static const char script[] = "exec 3>>$0 4>>$0.tally; for ((n = 0; n < $3; n++)); do "
                                 "printf \"$1\" $2 $n >&3; printf x >&4; done";
    LAG_AUTO_FREE char *path = lag_format("key%zu", key);
    LAG_AUTO_FREE char *note = lag_format("key%zu.url", key);
    LAG_AUTO_FREE char *lines = lag_format("%u", random_below(&trial->seed, MOST_LINES_OF_A_TASK));
    const char *program = PROGRAM_FOLDER "/lagstitch-capture";
    const char *arguments[] = {
        program, "--dir", "S",  "--quiet", "--announce",         note,  "--log", path, "--", "bash",
        "-c",    script,  path, LINE,      path + strlen("key"), lines, NULL};
    pid_t monitor = 0;

    assert_int_equal(posix_spawn(&monitor, program, NULL, NULL, (char **)arguments, environ), 0);
    return monitor;
}

static void finish_task(struct trial *trial, size_t key, pid_t monitor)
{
    LAG_AUTO_FREE char *path = lag_format("key%zu", key);
    LAG_AUTO_FREE char *note = lag_format("key%zu.url", key);
    LAG_AUTO_FREE char *tally = lag_format("key%zu.tally", key);
    struct log *log = &trial->logs.items[key];
    struct stat file;
    int status = 0;

    waitpid(monitor, &status, 0);
    trial->killed_monitors += WIFSIGNALED(status);
    if (!log->id.text[0] && stat(note, &file) == 0 && file.st_size)
        acknowledge(log, read_file(note));
    if (stat(tally, &file) == 0)
        log->size = LAG_MAX(log->size, (size_t)file.st_size * LINE_SIZE);
    unlink(path);
}

static void start_and_check(struct trial *trial, bool checks_all)
{
    trial->url = start_server("S", FLAGS);
    if (!trial->headers) {
        trial->headers = curl_slist_append(
            NULL,
            shell_ok(
                "printf 'Authorization: Bearer %%s' $(cat \"$XDG_STATE_HOME/lagstitch/token\")"));
        curl_easy_setopt(trial->curl, CURLOPT_HTTPHEADER, trial->headers);
    }
    assert_true(check_listing(trial));
    check_bytes(trial, checks_all);

    const struct log *watched = &trial->logs.items[trial->watched];
    assert_true(watched->fate == DELETED || watched->size == trial->watched_size);
}

static void play_round(struct trial *trial)
{
    start_and_check(trial, false);
    if (!random_below(&trial->seed, 3))
        replace_watched_file(trial);

    size_t task = add_log(trial, CAPTURED);
    pid_t monitor = start_task(trial, task);
    struct killer killer = {trial, 1 + random_below(&trial->seed, UINT32_MAX), server_process("S"),
                            random_below(&trial->seed, 2) ? monitor : 0};
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, kill_in_time, &killer), 0);
    while (make_request(trial))
        continue;
    pthread_join(thread, NULL);
    stop_server("S", SIGKILL);
    finish_task(trial, task, monitor);
    if (!random_below(&trial->seed, 3))
        replace_watched_file(trial);

    /* This one dies while it recovers. */
    if (!random_below(&trial->seed, 4))
        shell("timeout --foreground -s KILL 0.0%u lagstitch serve --dir S --listen 0 " FLAGS,
              10 + random_below(&trial->seed, MOST_TICKS));
}

static void nothing_acknowledged_is_lost(void **state)
{
    /* It outlives a failure, after which the killer may still be at work. */
    static struct trial trial = {SEED};
    size_t counts[KINDS][DELETED + 1] = {0};

    trial.curl = curl_easy_init();
    curl_easy_setopt(trial.curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(trial.curl, CURLOPT_WRITEFUNCTION, take_answer);
    curl_easy_setopt(trial.curl, CURLOPT_WRITEDATA, &trial.answer);
    shell_ok("mkdir w");
    add_log(&trial, WATCHED);

    for (int round = 0; round < ROUNDS; round++)
        play_round(&trial);
    start_and_check(&trial, true);
    assert_string_equal(read_file("S.err"), "");
    assert_string_equal(
        shell_ok("sqlite3 -cmd '.timeout 60000' S/manifest.sqlite 'PRAGMA integrity_check'"),
        "ok\n");

    lag_for_each (log, &trial.logs)
        counts[log->kind][log->fate]++;
    for (size_t kind = 0; kind < KINDS; kind++) {
        print_message("%s: %zu kept, %zu deleted\n",
                      (const char *[]){"uploaded", "captured", "watched"}[kind], counts[kind][KEPT],
                      counts[kind][DELETED]);
        assert_true(counts[kind][KEPT]);
    }
    print_message("%zu monitors were killed\n", trial.killed_monitors);
    assert_true(trial.killed_monitors);
    curl_easy_cleanup(trial.curl);
    curl_slist_free_all(trial.headers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVERS(nothing_acknowledged_is_lost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
