#include "custody/monitor/signals.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "custody/monitor/process.h"
#include "input/scratch.h"

enum {
    EXIT_FOR_SIGNALS = 128,
    WITNESS_PATIENCE_MS = 1000,
};

void lag_signals_init(struct lag_signals *signals)
{
    sigset_t all;

    *signals = (struct lag_signals){.witness = -1, .to_witness = -1};
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &signals->inherited_mask);

    /* While it is ignored, no exit status can be had. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL},
              &signals->inherited_for_children);
    signals->arrivals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
}

static void dismiss_witness(struct lag_signals *signals)
{
    if (signals->witness > 0 && kill(signals->witness, SIGKILL) == 0)
        lag_wait_for(signals->witness);
    lag_close(&signals->to_witness);
    signals->witness = -1;
    signals->to_witness = -1;
}

void lag_signals_deinit(struct lag_signals *signals)
{
    dismiss_witness(signals);
    lag_close(&signals->arrivals);
}

void lag_restore_signals(const struct lag_signals *signals)
{
    sigaction(SIGCHLD, &signals->inherited_for_children, NULL);
    sigprocmask(SIG_SETMASK, &signals->inherited_mask, NULL);
}

static sigset_t only(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static _Noreturn void testify(int questions)
{
    unsigned char number;

    /* A signal to all that bear the monitor's name must not pass for one to the group. */
    prctl(PR_SET_NAME, "signal-witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    lag_close_all_but(&questions, 1);

    while (TEMP_FAILURE_RETRY(read(questions, &number, 1)) == 1) {
        sigset_t set = only(number);
        unsigned char has_it = sigtimedwait(&set, NULL, &(struct timespec){0}) == number;

        if (write(questions, &has_it, 1) != 1)
            break;
    }
    _exit(0);
}

void lag_start_witness(struct lag_signals *signals)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;

    signals->witness = fork();
    if (signals->witness == 0)
        testify(ends[1]);
    close(ends[1]);
    signals->to_witness = ends[0];
}

/* Linux signals the newest member of a group first, so the witness has it before the monitor. */
static bool went_to_group(struct lag_signals *signals, const struct signalfd_siginfo *arrival)
{
    struct pollfd answer = {signals->to_witness, POLLIN};
    unsigned char byte = (unsigned char)arrival->ssi_signo;

    if (send(answer.fd, &byte, 1, MSG_NOSIGNAL) == 1 &&
        poll(&answer, 1, WITNESS_PATIENCE_MS) == 1 && read(answer.fd, &byte, 1) == 1)
        return byte;

    dismiss_witness(signals);
    return arrival->ssi_code == SI_KERNEL;
}

/* News of children and folders, and what the monitor's own writes raise. */
static bool is_for_monitor(const struct signalfd_siginfo *arrival)
{
    if (arrival->ssi_signo == SIGCHLD || arrival->ssi_signo == SIGIO)
        return arrival->ssi_code > 0;
    return (pid_t)arrival->ssi_pid == getpid();
}

static bool next_arrival(const struct lag_signals *signals, struct signalfd_siginfo *ret)
{
    return read(signals->arrivals, ret, sizeof(*ret)) == sizeof(*ret);
}

static void forward(struct lag_signals *signals, pid_t command,
                    const struct signalfd_siginfo *arrival)
{
    int number = (int)arrival->ssi_signo;

    if (!went_to_group(signals, arrival) || getpgid(command) != getpgrp())
        kill(command, number);
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
        signals->is_asked_to_stop = true;
    else if (number == SIGCONT)
        signals->is_asked_to_stop = false;
}

bool lag_tend_command(struct lag_signals *signals, pid_t command, struct lag_outcome *ret)
{
    struct signalfd_siginfo arrival;
    int status;

    while (next_arrival(signals, &arrival)) {
        if (!is_for_monitor(&arrival))
            forward(signals, command, &arrival);
    }

    while (waitpid(command, &status, WNOHANG | WUNTRACED | WCONTINUED) == command) {
        if (WIFEXITED(status) || WIFSIGNALED(status)) {
            ret->exit = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
            ret->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            return true;
        }
        signals->command_is_stopped = WIFSTOPPED(status);
    }

    /* A shell sees only the monitor, and takes the terminal back when that stops. */
    if (signals->is_asked_to_stop && signals->command_is_stopped) {
        signals->is_asked_to_stop = false;
        (void)raise(SIGSTOP);
    }
    return false;
}

bool lag_await_input(struct lag_signals *signals, int descriptor)
{
    struct pollfd events[] = {{descriptor, POLLIN}, {signals->arrivals, POLLIN}};
    struct signalfd_siginfo arrival;

    while (TEMP_FAILURE_RETRY(poll(events, LAG_COUNT_OF(events), -1)) > 0 && !events[0].revents) {
        int number = next_arrival(signals, &arrival) ? (int)arrival.ssi_signo : 0;

        if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT)
            return false;
    }
    return events[0].revents;
}

int lag_pass_on_outcome(struct lag_outcome outcome)
{
    if (!outcome.signal)
        return outcome.exit;

    /* The monitor's core would take the place of the command's. */
    prctl(PR_SET_DUMPABLE, 0);

    sigset_t set = only(outcome.signal);
    sigaction(outcome.signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    (void)raise(outcome.signal);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    return EXIT_FOR_SIGNALS + outcome.signal;
}
