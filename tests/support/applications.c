#include "support/applications.h"

#include <math.h>
#include <stdio.h>

#include "base/statistics.h"
#include "infer/traces/traces.h"

enum {
    DEEPEST = 8,
    DECOYS = 3,
    TRIAL_REQUESTS = 300,
};

#define FIRST_START (20000 * LAG_DAY)
#define TIME_BETWEEN_REQUESTS (20 * LAG_MILLISECOND)

struct operation {
    uint32_t service;
    enum lag_call_role role;
    lag_indexes children;
    bool is_parallel;
    double presence;
    unsigned most_calls;

    double median; /* of its own time, in nanoseconds, as are all times here */
    double spread;
    double tail;
    double delay;
    double delay_chance;
    size_t delay_gap; /* before which of its children */
    bool has_attribute;
};

struct application {
    uint64_t state;
    LAG_VECTOR(struct operation) operations;
    lag_indexes roots;
    lag_indexes helpers;
    uint32_t services;

    struct lag_reported *reported; /* NULL while it is only timed */
    struct lag_trace_id trace;
    uint64_t last_id;
    double pause; /* that the request in hand is yet to meet */
};

static double uniform(struct application *application)
{
    application->state += 0x9e3779b97f4a7c15;

    uint64_t bits = application->state;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return ((double)((bits ^ bits >> 31) >> 11) + 0.5) / 0x1p53;
}

static double between(struct application *application, double low, double high)
{
    return low + (high - low) * uniform(application);
}

static uint32_t pick(struct application *application, size_t count)
{
    return (uint32_t)(uniform(application) * (double)count);
}

static double normal(struct application *application)
{
    double radius = sqrt(-2 * log(uniform(application)));

    return radius * cos(2 * M_PI * uniform(application));
}

static uint32_t add_operation(struct application *application, uint32_t service,
                              enum lag_call_role role)
{
    struct operation operation = {service, role, .presence = 1, .most_calls = 1};

    operation.median = 0.05e6 * pow(40, uniform(application));
    operation.spread = between(application, 0.2, 0.6);
    operation.tail = uniform(application) < 0.03 ? between(application, 5e6, 20e6) : 0;
    operation.is_parallel = uniform(application) < 0.15;
    if (uniform(application) < 0.12)
        operation.presence = between(application, 0.3, 0.9);
    else if (uniform(application) < 0.06)
        operation.most_calls = 4;
    lag_push(&application->operations, operation);
    return (uint32_t)application->operations.count - 1;
}

static uint32_t add_child(struct application *application, uint32_t parent, uint32_t service,
                          enum lag_call_role role)
{
    uint32_t child = add_operation(application, service, role);

    lag_push(&application->operations.items[parent].children, child);
    return child;
}

/* Gives the operation that many switchable ones below it, in uneven shares. */
static void grow(struct application *application, uint32_t parent, size_t size, unsigned depth)
{
    size_t fan =
        uniform(application) < 0.06 ? 20 + pick(application, 20) : 1 + pick(application, 7);

    for (fan = depth == DEEPEST ? size : LAG_MIN(fan, size); fan; fan--) {
        uint32_t service = application->operations.items[parent].service;
        uint32_t caller = parent;
        size_t below = fan == 1 ? size - 1
                                : (size_t)((double)(size - fan) *
                                           LAG_MIN(between(application, 0, 2) / (double)fan, 1));

        if (below > 5 && uniform(application) < 0.25) {
            caller = add_child(application, parent, service, LAG_CALL_CLIENT);
            service = pick(application, application->services);
            caller = add_child(application, caller, service, LAG_CALL_SERVER);
            application->operations.items[caller].presence = 1;
            application->operations.items[caller].most_calls = 1;
        }

        uint32_t child = add_child(application, caller, service, LAG_CALL_INTERNAL);
        if (below > 5)
            application->operations.items[child].most_calls = 1;
        if (uniform(application) < 0.05)
            lag_push(&application->operations.items[child].children,
                     application->helpers.items[service]);
        grow(application, child, below, depth + 1);
        size -= below + 1;
    }
}

static void report(struct application *application, uint32_t index, struct lag_reported_span span,
                   bool is_delayed)
{
    const struct operation *operation = &application->operations.items[index];
    struct lag_tagging *tagging = &application->reported->tagging;
    char name[32];
    uint32_t first = lag_next_tag(tagging);

    if (operation->has_attribute)
        lag_add_tag(tagging, lag_text_of("cache"), lag_text_of(is_delayed ? "cold" : "warm"),
                    false);
    if (operation->has_attribute || index % 7 == 0)
        lag_add_tag(tagging, lag_text_of("tier"),
                    lag_text_of(lag_mix(span.id) % 4 ? "free" : "paid"), false);
    (void)snprintf(name, sizeof(name), "step_%u", index);

    span.trace = application->trace;
    span.tags = lag_tags_from(tagging, first);
    span.name = lag_intern(&tagging->words, lag_text_of(name));
    span.emitter = operation->service;
    span.role = operation->role;
    lag_push(&application->reported->spans, span);
}

static double own_time(struct application *application, const struct operation *operation)
{
    double time = operation->median * exp(operation->spread * normal(application));

    if (uniform(application) < 0.02)
        time += operation->tail * pow(uniform(application), -1 / 1.5);
    if (uniform(application) < 0.02) {
        time += application->pause;
        application->pause = 0;
    }
    return time;
}

/* Returns its end. The same numbers are drawn whatever the delays are, so that two runs compare. */
static lag_time call(struct application *application, uint32_t index, uint64_t parent,
                     lag_time start)
{
    const struct operation *operation = &application->operations.items[index];
    uint64_t id = ++application->last_id;
    size_t gaps = operation->children.count + 1;
    lag_time gap = (lag_time)(own_time(application, operation) / (double)gaps) + 1;
    bool is_delayed = uniform(application) < operation->delay_chance;
    lag_time delay = (lag_time)(between(application, 0.7, 1.3) * operation->delay) * is_delayed;
    lag_time now = start;
    lag_time end = start;

    for (size_t i = 0; i < gaps; i++) {
        now = operation->is_parallel && i + 1 < gaps ? now : LAG_MAX(now, end);
        now += gap + (i == operation->delay_gap ? delay : 0);
        if (i + 1 == gaps)
            break;

        const struct operation *child =
            &application->operations.items[operation->children.items[i]];
        lag_time next = now;
        for (size_t calls = uniform(application) < child->presence
                                ? 1 + pick(application, child->most_calls)
                                : 0;
             calls; calls--)
            next = call(application, operation->children.items[i], id, next);
        end = LAG_MAX(end, next);
    }
    if (application->reported)
        report(application, index,
               (struct lag_reported_span){.id = id, parent, start, now, {0, (uint32_t)id}},
               is_delayed);
    return now;
}

static lag_time request(struct application *application, uint32_t root, lag_time start)
{
    application->trace.low++;
    application->pause = between(application, 20e6, 200e6);
    application->pause *= uniform(application) < 0.01;
    return call(application, root, 0, start) - start;
}

static void time_requests(struct application application, uint32_t root, lag_samples *ret)
{
    ret->count = 0;
    for (int i = 0; i < TRIAL_REQUESTS; i++)
        lag_push(ret, (double)request(&application, root, 0));
}

static struct operation *pick_switchable(struct application *application, uint32_t first,
                                         uint32_t end)
{
    struct operation *operation;

    do
        operation = &application->operations.items[first + pick(application, end - first)];
    while (operation->role != LAG_CALL_INTERNAL || operation->delay > 0 || operation->spread < 0.1);
    operation->delay_gap = pick(application, operation->children.count + 1);
    return operation;
}

/* A span that requests seldom wait for makes no problem, so it must add half of what it would on
 * every path. */
static struct operation *plant(struct application *application, uint32_t root, uint32_t end)
{
    LAG_AUTO_VECTOR lag_samples times = {0};

    time_requests(*application, root, &times);

    double delay = sqrt(lag_variance(&times)) * between(application, 2, 6);
    double chance = between(application, 0.1, 0.35);
    for (;;) {
        struct operation *operation = pick_switchable(application, root + 1, end);

        time_requests(*application, root, &times);

        double healthy = lag_mean(&times);
        operation->delay = delay;
        operation->delay_chance = chance;
        time_requests(*application, root, &times);
        if (lag_mean(&times) - healthy >= delay * chance / 2)
            return operation;
        operation->delay = operation->delay_chance = 0;
    }
}

static void build(struct application *application)
{
    size_t types = 3 + pick(application, 4);
    size_t size = (500 + pick(application, 300)) / types + 1;

    application->services = 4 + pick(application, 5);
    for (uint32_t service = 0; service < application->services; service++) {
        uint32_t helper = add_operation(application, service, LAG_CALL_INTERNAL);

        lag_push(&application->helpers, helper);
    }
    for (size_t type = 0; type < types; type++) {
        uint32_t root = add_operation(application, 0, LAG_CALL_SERVER);

        lag_push(&application->roots, root);
        grow(application, root, size, 1);
    }
}

/* The last type of request is the sick one, and has one of each kind of decoy. */
static void spoil(struct application *application, struct application_truth *truth)
{
    uint32_t root = lag_last(&application->roots);
    uint32_t end = (uint32_t)application->operations.count;

    for (int i = 0; i < DECOYS; i++) {
        struct operation *steady = pick_switchable(application, i ? 0 : root + 1, end);

        steady->median = between(application, 30e6, 100e6);
        steady->spread = 0.02;
    }

    struct operation *planted = plant(application, root, end);
    planted->has_attribute = uniform(application) < 0.7;
    for (int i = 0; i < DECOYS; i++) {
        struct operation *noisy = pick_switchable(application, i ? 0 : root + 1, end);

        noisy->delay = planted->delay / 3;
        noisy->delay_chance = planted->delay_chance;
    }

    truth->request = lag_format("service_0:step_%u", root);
    truth->span = lag_format("service_%u:step_%td", planted->service,
                             planted - application->operations.items);
    truth->attribute = planted->has_attribute ? "cache" : NULL;
}

void record_application(uint64_t seed, size_t requests, struct lag_run *run,
                        struct application_truth *truth)
{
    struct application application = {lag_mix(seed + 1)};
    struct lag_reported reported = {0};
    lag_time start = FIRST_START;

    build(&application);
    spoil(&application, truth);
    for (uint32_t service = 0; service < application.services; service++) {
        LAG_AUTO_FREE char *name = lag_format("service_%u", service);

        lag_add_emitter(&reported.tagging, lag_text_of(name), lag_next_tag(&reported.tagging));
    }

    application.reported = &reported;
    for (size_t i = 0; i < requests * application.roots.count; i++, start += TIME_BETWEEN_REQUESTS)
        request(&application, application.roots.items[i % application.roots.count], start);
    lag_assemble_traces(&reported, &(struct lag_repairs){0}, run);

    lag_for_each (operation, &application.operations)
        free(operation->children.items);
    free(application.operations.items);
    free(application.roots.items);
    free(application.helpers.items);
}

void application_truth_deinit(struct application_truth *truth)
{
    free(truth->request);
    free(truth->span);
}

const struct lag_lead *first_lead_of(const struct lag_steering *steering, const char *request)
{
    LAG_AUTO_VECTOR lag_indexes ranked = {0};

    lag_rank_leads(steering, &ranked);
    lag_for_each (index, &ranked) {
        const struct lag_lead *lead = &steering->leads.items[*index];

        if (strcmp(steering->space.switches.items[lead->request].label, request) == 0)
            return lead;
    }
    return NULL;
}

bool has_found(const struct lag_steering *steering, const struct application_truth *truth)
{
    const struct lag_lead *lead = first_lead_of(steering, truth->request);

    return lead && strcmp(steering->space.switches.items[lead->span].label, truth->span) == 0 &&
           lag_is_settled_lead(lead);
}
