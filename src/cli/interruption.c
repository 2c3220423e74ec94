#include "cli/interruption.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t interrupted;

static void note_interruption(int number)
{
    interrupted = true;
}

void catch_interruptions(void)
{
    struct sigaction action = {.sa_handler = note_interruption,
                               .sa_flags = SA_RESETHAND | SA_RESTART};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool was_interrupted(void)
{
    return interrupted;
}
