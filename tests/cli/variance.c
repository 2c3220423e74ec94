/* Planted causes in traces, for `variance` and for `diagnose`. */
#include "base/bytes.h"
#include "support/written_traces.h"

#define SHOP "$ROOT/examples/shop/traces.otlp.pb.gz"

enum {
    REQUESTS = 300,
    SEEDS = 10,
    REGIONS = 5,
    NOISE = 2000,
    USUAL = 10000,
    SLOW = 90000,
    SPACING = 1000003,
};

enum cause {
    NO_CAUSE,
    HIDDEN_CAUSE,
    BY_REGION_OF_ROOT,
    BY_HOST,
    BY_ONE_SHARD,
    BY_ERRORS,
    BY_SERIAL_CALLS,
    BY_PARALLEL_CALLS,
};

static void add_request(lag_buffer *file, enum trace_form form, enum cause cause, unsigned trace,
                        uint64_t *seed)
{
    static const char *const regions[REGIONS] = {"north", "south", "east", "west", "moon"};
    static const char *const shards[REGIONS] = {"0", "1", "2", "3", "4"};
    static const char *const hosts[REGIONS] = {"db-a", "db-b", "db-c", "db-d", "db-e"};
    uint32_t region = random_below(seed, REGIONS);
    uint32_t shard = random_below(seed, REGIONS);
    uint32_t host = random_below(seed, REGIONS);
    bool is_hit = random_below(seed, REGIONS) == 0;
    bool is_slow = (cause == HIDDEN_CAUSE && is_hit) ||
                   (cause == BY_REGION_OF_ROOT && region == 4) || (cause == BY_HOST && host == 1) ||
                   (cause == BY_ONE_SHARD && shard == 2);
    unsigned calls = cause >= BY_SERIAL_CALLS ? 12 : 1;
    long start = (long)trace * SPACING;
    long length = (is_slow ? SLOW : USUAL) + random_below(seed, NOISE);
    bool fails = cause == BY_ERRORS && is_hit;

    for (unsigned i = 0; i < calls; i++)
        add_span(file, form,
                 (struct written_span){trace, 2 + i, 1, "query",
                                       start + (cause == BY_SERIAL_CALLS ? i * length : 0), length,
                                       "db", NULL, "shard", shards[shard], hosts[host], fails});
    length = length * (cause == BY_SERIAL_CALLS ? calls : 1) + NOISE;
    add_span(file, form,
             (struct written_span){trace, 1, 0, "get", start, length, "web", "SERVER", "region",
                                   regions[region], .failed = fails});
}

static void plant(enum trace_form form, enum cause cause, unsigned requests, uint64_t seed)
{
    lag_buffer file = {0};

    for (unsigned trace = 1; trace <= requests; trace++)
        add_request(&file, form, cause, trace, &seed);
    save_traces(&file);
}

static json_t *first_hypothesis(const char *path)
{
    return json_array_get(parse_items(shell_ok("lagstitch variance --json %s", path)), 0);
}

static json_t *first_finding(const char *path)
{
    return json_array_get(parse_items(shell_ok("lagstitch diagnose --json %s", path)), 1);
}

static void the_lock_in_the_shop_is_found(void **state)
{
    json_t *first = first_hypothesis(SHOP);

    assert_string_equal(string_field(first, "request"), "gateway:GET /checkout");
    assert_string_equal(string_field(first, "span"), "stockdb:row.lock");
    assert_string_equal(string_field(first, "attribute"), "lock.waiters");
    assert_float_equal(number_field(first, "share"), 0.88, 0.02);
    assert_contains(string_field(first_finding(SHOP), "title"), "lock.waiters is at least");
    assert_contains(shell_ok("lagstitch " SHOP), "card.authorize steadily takes 64%");
}

static void shares_add_up_to_one(void **state)
{
    json_t *type =
        json_array_get(parse_items(shell_ok("lagstitch critical-path --summary --json " SHOP)), 0);
    json_t *operations = json_object_get(type, "operations");
    double of_variance = 0;
    double of_time = 0;

    for (size_t i = 0; i < json_array_size(operations); i++) {
        of_time += number_field(json_array_get(operations, i), "share");
        of_variance += number_field(json_array_get(operations, i), "variance_share");
    }
    assert_float_equal(number_field(type, "count"), 1100, 0);
    assert_float_equal(of_time, 1, 1e-6);
    assert_float_equal(of_variance, 1, 1e-6);
}

static void an_ancestor_may_hold_the_attribute(void **state)
{
    for (enum trace_form form = 0; form < TRACE_FORM_COUNT; form++) {
        plant(form, BY_REGION_OF_ROOT, REQUESTS, 1);
        assert_string_equal(string_field(first_finding("traces.json"), "title"),
                            "db:query makes web:get erratic when region is moon");
        assert_float_equal(number_field(first_finding("traces.json"), "lost_s"), 0.016, 0.005);
    }
}

static void a_number_may_be_a_category(void **state)
{
    plant(AS_OTLP, BY_ONE_SHARD, REQUESTS, 1);

    assert_string_equal(string_field(first_hypothesis("traces.json"), "attribute"), "shard");
    assert_string_equal(string_field(first_hypothesis("traces.json"), "value"), "2");
}

static void a_slow_instance_is_named(void **state)
{
    for (enum trace_form form = 0; form < TRACE_FORM_COUNT; form++) {
        plant(form, BY_HOST, REQUESTS, 1);
        assert_string_equal(string_field(first_finding("traces.json"), "kind"), "slow resource");
        assert_contains(string_field(first_finding("traces.json"), "title"), "is db-b");
    }
}

static void unrelated_attributes_explain_nothing(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        plant(AS_ZIPKIN, HIDDEN_CAUSE, seed % 2 ? REQUESTS : 40, seed);

        json_t *first = first_hypothesis("traces.json");
        assert_string_equal(string_field(first, "span"), "db:query");
        assert_null(string_field(first, "attribute"));
    }
}

static void too_few_give_no_guess(void **state)
{
    plant(AS_OTLP, BY_HOST, 29, 1);

    assert_string_equal(string_field(first_hypothesis("traces.json"), "kind"), "too few");
    assert_null(string_field(first_hypothesis("traces.json"), "span"));
}

static void healthy_traces_raise_no_alarm(void **state)
{
    plant(AS_OTLP, NO_CAUSE, REQUESTS, 1);

    assert_contains(shell_ok("lagstitch traces.json"), "Nothing stands out.");
    assert_contains(shell_ok("lagstitch traces.json"), "It waits for db:query (85%)");
}

static void calls_in_a_row_are_told_from_calls_side_by_side(void **state)
{
    plant(AS_OTLP, BY_SERIAL_CALLS, 40, 1);
    assert_string_equal(string_field(first_finding("traces.json"), "title"),
                        "web:get waits for db:query 12 times in a row");
    assert_float_equal(number_field(first_finding("traces.json"), "lost_s"), 0.121, 0.005);

    plant(AS_OTLP, BY_PARALLEL_CALLS, 40, 1);
    assert_string_equal(string_field(first_finding("traces.json"), "severity"), "note");
}

static void a_failure_is_traced_to_where_it_began(void **state)
{
    for (enum trace_form form = 0; form < TRACE_FORM_COUNT; form++) {
        plant(form, BY_ERRORS, REQUESTS, 1);

        json_t *first = first_finding("traces.json");
        assert_string_equal(string_field(first, "severity"), "failure");
        assert_contains(string_field(first, "title"), "of db:query failed in web:get");
        assert_lacks(shell_ok("lagstitch traces.json"), "of web:get failed");
    }
}

static void requests_from_logs_have_variance_too(void **state)
{
    shell_ok("for i in $(seq 100 399); do echo \"2024-03-25 10:0$((i / 60)):$((i %% 60 / 10))$((i "
             "%% 10)) INFO "
             "Finished request $i on worker $((i %% 3)) in $((i %% 3 == 1 ? 900 : 100 + i %% 7)) "
             "ms\"; done >a.log");

    assert_string_equal(string_field(first_hypothesis("a.log"), "value"), "worker 1");
}

static void what_a_survived_failure_delays_is_charged_to_it_once(void **state)
{
    lag_buffer file = {0};

    for (unsigned trace = 1; trace <= REQUESTS; trace++) {
        bool retries = trace % 10 == 0;
        long start = (long)trace * SPACING;

        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 1, 0, "get", start, retries ? USUAL + SLOW : USUAL});
        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 2, 1, "query", start, NOISE, .failed = retries});
    }
    save_traces(&file);

    assert_string_equal(string_field(first_finding("traces.json"), "kind"), "error");
    assert_float_equal(number_field(first_finding("traces.json"), "lost_s"), 0.009, 1e-4);
    assert_lacks(shell_ok("lagstitch traces.json"), "erratic");
}

static void add_queries(lag_buffer *file, const char *request, unsigned first,
                        long (*length_of)(unsigned trace))
{
    static const char *const hosts[] = {"db-a", "db-b", "db-c", "db-d"};

    for (unsigned trace = first; trace < first + REQUESTS; trace++) {
        LAG_AUTO_FREE char *name = lag_format("%s /items/%u", request, trace);
        LAG_AUTO_FREE char *serial = lag_format("%u", trace);
        long length = length_of(trace) + lag_mix(trace) % NOISE;
        long start = (long)trace * SPACING;

        add_span(file, AS_OTLP,
                 (struct written_span){trace, 1, 0, name, start, length + NOISE, "web",
                                       .key = "order", .value = serial});
        add_span(file, AS_OTLP,
                 (struct written_span){trace, 2, 1, "query", start, length, "db",
                                       .host = hosts[trace % 4]});
    }
}

static const char *title_for(long (*length_of)(unsigned trace))
{
    lag_buffer file = {0};

    add_queries(&file, "GET", 1, length_of);
    save_traces(&file);
    return string_field(first_finding("traces.json"), "title");
}

static long slow_host(unsigned trace)
{
    return trace % 4 == 1 ? SLOW : USUAL;
}

static long slow_host_and_outlier(unsigned trace)
{
    return trace == 2 ? 1000L * SLOW : slow_host(trace);
}

static long stalling_host(unsigned trace)
{
    return trace % 32 == 1 ? 10L * SLOW : USUAL;
}

static long slow_later(unsigned trace)
{
    return trace >= 200 ? SLOW : USUAL;
}

static void one_wild_request_hides_no_cause(void **state)
{
    assert_string_equal(title_for(slow_host_and_outlier),
                        "db:query makes web:GET /items/{id} erratic when host.name is db-b");
    assert_contains(shell("lagstitch traces.json").err, "for ids");
}

static void a_host_that_seldom_stalls_is_named(void **state)
{
    assert_contains(title_for(stalling_host), "when host.name is db-b");
}

static void a_step_is_put_down_to_time_and_not_to_a_serial_number(void **state)
{
    assert_contains(title_for(slow_later), "when the time is past 22:16:40");
}

static void one_slow_host_is_one_finding(void **state)
{
    lag_buffer file = {0};

    add_queries(&file, "GET", 1, slow_host);
    add_queries(&file, "PUT", 1 + REQUESTS, slow_host);
    save_traces(&file);

    assert_contains(string_field(first_finding("traces.json"), "detail"),
                    "Likewise, db:query makes");
    assert_lacks(shell_ok("lagstitch traces.json"), " 2. ");
}

static void a_queue_before_a_server_is_tied_to_it(void **state)
{
    lag_buffer file = {0};

    for (unsigned trace = 1; trace <= REQUESTS; trace++) {
        long start = (long)trace * SPACING;

        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 1, 0, "call", start, slow_host(trace) + USUAL, "web",
                                       "CLIENT"});
        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 2, 1, "serve", start + slow_host(trace), NOISE, "db",
                                       "SERVER", .host = trace % 4 == 1 ? "busy" : "idle"});
    }
    save_traces(&file);

    assert_contains(string_field(first_finding("traces.json"), "title"),
                    "when the callee's host.name is busy");
}

static void a_call_that_always_outlives_its_caller_is_not_waited_for(void **state)
{
    lag_buffer file = {0};

    for (unsigned trace = 1; trace <= REQUESTS; trace++) {
        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 1, 0, "get", (long)trace * SPACING, USUAL});
        add_span(&file, AS_OTLP,
                 (struct written_span){trace, 2, 1, "audit", (long)trace * SPACING + 1, SLOW});
    }
    save_traces(&file);

    assert_string_equal(first_path("traces.json"), "get=10000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_lock_in_the_shop_is_found),
        IN_SCRATCH(shares_add_up_to_one),
        IN_SCRATCH(an_ancestor_may_hold_the_attribute),
        IN_SCRATCH(a_number_may_be_a_category),
        IN_SCRATCH(a_slow_instance_is_named),
        IN_SCRATCH(unrelated_attributes_explain_nothing),
        IN_SCRATCH(too_few_give_no_guess),
        IN_SCRATCH(healthy_traces_raise_no_alarm),
        IN_SCRATCH(calls_in_a_row_are_told_from_calls_side_by_side),
        IN_SCRATCH(a_failure_is_traced_to_where_it_began),
        IN_SCRATCH(requests_from_logs_have_variance_too),
        IN_SCRATCH(what_a_survived_failure_delays_is_charged_to_it_once),
        IN_SCRATCH(one_wild_request_hides_no_cause),
        IN_SCRATCH(a_host_that_seldom_stalls_is_named),
        IN_SCRATCH(a_step_is_put_down_to_time_and_not_to_a_serial_number),
        IN_SCRATCH(one_slow_host_is_one_finding),
        IN_SCRATCH(a_queue_before_a_server_is_tied_to_it),
        IN_SCRATCH(a_call_that_always_outlives_its_caller_is_not_waited_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
