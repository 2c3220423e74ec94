#include "custody/monitor/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "custody/monitor/process.h"
#include "custody/monitor/wording.h"
#include "input/scratch.h"

enum {
    BLOCK_SIZE = 64 * 1024,
    /* For a last writer that is on its way out, such as strace. */
    GRACE_MS = 20,
};

struct pump {
    struct lag_keeper *keeper;
    struct lag_kept_log *log;
    int source;
    int stream;
    int control;
    struct lag_outcome outcome;
    bool is_cut_short;
    bool is_unread; /* the stream takes no more */
    bool has_ended;
    bool has_heard; /* from the monitor, of the command's end or by its own */
};

static int write_stream(int stream, struct lag_text bytes)
{
    while (bytes.size) {
        ssize_t count = TEMP_FAILURE_RETRY(write(stream, bytes.data, bytes.size));

        if (count >= 0)
            bytes = lag_text_skip(bytes, (size_t)count);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){stream, POLLOUT}, 1, -1);
        else
            return errno;
    }
    return 0;
}

/* Custody comes first, so whatever a reader has seen is kept. */
static size_t move_block(struct pump *pump)
{
    char block[BLOCK_SIZE];
    ssize_t count = TEMP_FAILURE_RETRY(read(pump->source, block, sizeof(block)));
    struct lag_text bytes = {block, count > 0 ? (size_t)count : 0};

    pump->has_ended = !bytes.size;
    if (!pump->is_cut_short) {
        struct lag_error *error = lag_write_all(pump->log->descriptor, bytes, pump->log->path);

        pump->is_cut_short = error;
        lag_keeper_fail(pump->keeper, error, "the copy in custody is cut short");
    }

    int number = pump->is_unread ? 0 : write_stream(pump->stream, bytes);
    if (number && number != EPIPE)
        lag_notify_of(lag_error_from_errno(number, "pass it on", pump->log->deposit.name),
                      "output is lost");
    pump->is_unread |= number != 0;
    return bytes.size;
}

static void move_what_waits(struct pump *pump)
{
    int waiting = 0;

    (void)ioctl(pump->source, FIONREAD, &waiting);
    while (waiting > 0 && !pump->has_ended)
        waiting -= (int)move_block(pump);
}

static void hear_of_end(struct pump *pump)
{
    struct lag_outcome outcome;

    if (TEMP_FAILURE_RETRY(read(pump->control, &outcome, sizeof(outcome))) == sizeof(outcome))
        pump->outcome = outcome;
    pump->has_heard = true;
}

/* The monitor may leave, unless the relay is about to end too. */
static void catch_up(struct pump *pump)
{
    hear_of_end(pump);
    move_what_waits(pump);
    if (poll(&(struct pollfd){pump->source, POLLIN}, 1, GRACE_MS) == 1)
        move_block(pump);
    if (pump->has_ended)
        return;

    (void)!write(pump->control, "", 1);
    close(pump->control);
    pump->control = -1;
    if (pump->stream != STDERR_FILENO)
        close(STDERR_FILENO);
}

static _Noreturn void run_pump(struct pump *pump)
{
    const int kept[] = {pump->source,    pump->stream,          pump->control,
                        pump->log->lock, pump->log->descriptor, STDERR_FILENO};

    lag_close_all_but(kept, LAG_COUNT_OF(kept));
    while (!pump->has_ended && !pump->is_unread) {
        struct pollfd events[] = {{pump->source, POLLIN}, {pump->control, POLLIN}};

        if (TEMP_FAILURE_RETRY(poll(events, LAG_COUNT_OF(events), -1)) < 0)
            break;
        if (events[1].revents)
            catch_up(pump);
        else
            move_block(pump);
    }

    /* If the reader is gone, the command now finds its own pipe broken. */
    move_what_waits(pump);
    close(pump->source);
    if (pump->stream != STDERR_FILENO)
        close(pump->stream);
    if (!pump->has_heard)
        hear_of_end(pump);
    lag_close_log(pump->keeper, pump->log, pump->outcome);
    _exit(0);
}

struct lag_relay lag_start_relay(struct lag_keeper *keeper, int stream, const char *name)
{
    /* A stream that was closed is only a stand-in, and stays closed for the command. */
    struct lag_kept_log *log = fcntl(stream, F_GETFD) ? NULL : lag_open_log(keeper, name, NULL);
    int data[2] = {-1, -1};
    int control[2] = {-1, -1};
    pid_t process = -1;

    if (!log)
        return LAG_NO_RELAY;

    if (pipe2(data, O_CLOEXEC) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) == 0)
        process = fork();
    if (process == 0)
        run_pump(&(struct pump){keeper, log, data[0], stream, control[1], LAG_NO_OUTCOME});
    if (process < 0)
        lag_notify_of(lag_error_from_errno(errno, "relay it", name), "a log is not kept");

    lag_close(&data[0]);
    lag_close(&control[1]);
    if (process < 0) {
        lag_close(&data[1]);
        lag_close(&control[0]);
        lag_close_log(keeper, log, LAG_NO_OUTCOME);
        return LAG_NO_RELAY;
    }

    lag_release_log(log);
    lag_announce(keeper, log);
    return (struct lag_relay){stream, data[1], control[0], process};
}

void lag_finish_relay(struct lag_relay *relay, struct lag_signals *signals,
                      struct lag_outcome outcome)
{
    char stays;

    if (relay->control < 0)
        return;

    (void)send(relay->control, &outcome, sizeof(outcome), MSG_NOSIGNAL);
    if (lag_await_input(signals, relay->control) && read(relay->control, &stays, 1) != 1)
        lag_wait_for(relay->process);
    close(relay->control);
}
