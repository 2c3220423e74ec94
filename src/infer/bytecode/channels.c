/* Communication pairs: who starts or submits which task, and who fills what another empties. */
#include "infer/bytecode/patterns.h"

enum {
    MOST_ENDS = 8,
    MOST_TASKS = 6,
    SHORTEST_THREAD_NAME = 4,
};

/* One side of a queue, or of a class that is sent. */
struct end {
    enum lag_channel_kind kind;
    uint32_t carrier; /* the symbol that made the queue, or the class */
    bool receives;
    uint32_t method;
    uint32_t through; /* a string of the classes */
};

struct finder {
    struct lag_code_study *study;
    struct lag_pattern_writer writer;
    LAG_VECTOR(struct end) ends;
    struct lag_map known;
};

static void add_channel(struct finder *finder, enum lag_channel_kind kind, uint32_t from,
                        uint32_t to, uint32_t through)
{
    struct lag_code_study *study = finder->study;

    if (from == to || lag_map_tally(&finder->known, lag_hash_triple(kind, from, to)) > 1)
        return;

    struct lag_channel channel = {kind, lag_routine_for(study, from)};
    channel.to = lag_routine_for(study, to);
    channel.through = through == LAG_NONE ? LAG_NONE : lag_keep_class_name(study, through);
    lag_push(&study->program->channels, channel);
}

/* The first piece of constant text in a value that is long enough to know a thread by. */
static uint32_t name_in(struct finder *finder, uint32_t symbol)
{
    struct lag_code_study *study = finder->study;
    struct lag_program *program = study->program;
    uint32_t name = LAG_NONE;

    lag_begin_pattern(&finder->writer, study, LAG_NAME_OBJECT);
    lag_write_term(&finder->writer, (struct lag_term){symbol}, LAG_NONE, NULL);
    for (size_t i = program->elements.count; i-- > finder->writer.first;) {
        struct lag_element element = program->elements.items[i];

        if (element.kind == LAG_ELEMENT_TEXT &&
            lag_program_text(program, element.operand).size >= SHORTEST_THREAD_NAME)
            name = element.operand;
    }
    lag_drop_pattern(&finder->writer);
    return name;
}

static uint32_t name_among_arguments(struct finder *finder, uint32_t call)
{
    const struct lag_symbols *symbols = &finder->study->symbols;

    for (unsigned i = 1; lag_operand(symbols, call, i); i++) {
        if (lag_argument_type(symbols->classes, lag_symbol(symbols, call).head, i) ==
            LAG_NAME_STRING)
            return name_in(finder, lag_operand(symbols, call, i));
    }
    return LAG_NONE;
}

static void add_entries(struct lag_code_study *study, uint32_t type, bool is_exact,
                        lag_indexes *into)
{
    static const uint32_t entries[][2] = {{LAG_NAME_RUN, LAG_NAME_GIVES_NOTHING},
                                          {LAG_NAME_CALL, LAG_NAME_GIVES_OBJECT},
                                          {LAG_NAME_GET, LAG_NAME_GIVES_OBJECT}};

    for (size_t i = 0; i < LAG_COUNT_OF(entries); i++) {
        uint32_t signature = lag_map_get(&study->classes->signature_of, entries[i][1]);

        if (signature == LAG_NONE)
            continue;

        uint32_t own = lag_look_up_member(study->classes, type, entries[i][0], signature);
        if (own != LAG_NONE)
            lag_add_once(into, own);
        if (!is_exact && lag_map_get(&study->classes->class_of, type) != LAG_NONE)
            lag_dispatch(&study->hierarchy, type, entries[i][0], signature, into);
    }
}

/* The methods that run when a value is started. */
static void find_tasks(struct lag_code_study *study, uint32_t value, lag_indexes *ret)
{
    const struct lag_symbols *symbols = &study->symbols;
    LAG_AUTO_VECTOR lag_indexes origins = {0};

    if (!lag_find_origins(&study->symbols, value, &origins)) {
        origins.count = 0;
        lag_push(&origins, value);
    }
    lag_for_each (origin, &origins) {
        struct lag_symbol symbol = lag_symbol(symbols, lag_bare_symbol(symbols, *origin));
        uint32_t type = lag_symbol(symbols, *origin).type;

        if (symbol.kind == LAG_SYMBOL_LAMBDA) {
            struct lag_instruction making = {symbol.op, .operand = symbol.head};

            lag_for_each_index (body, lag_targets_of(&study->hierarchy, making))
                lag_add_once(ret, body);
        } else if (type != LAG_NONE) {
            add_entries(study, type,
                        symbol.kind == LAG_SYMBOL_CALL && symbol.op == LAG_OP_CALL_EXACT, ret);
        }
    }
    ret->count = ret->count > MOST_TASKS ? 0 : ret->count;
}

static void add_start(struct finder *finder, uint32_t method, uint32_t call,
                      struct lag_convention convention)
{
    struct lag_code_study *study = finder->study;
    bool is_thread = convention.purpose == LAG_PURPOSE_START;
    LAG_AUTO_VECTOR lag_indexes tasks = {0};

    find_tasks(study, lag_operand(&study->symbols, call, convention.subject), &tasks);
    lag_for_each (task, &tasks) {
        if (study->routine_of[*task] == LAG_NONE)
            continue;
        add_channel(finder, is_thread ? LAG_CHANNEL_THREAD : LAG_CHANNEL_EXECUTOR, method, *task,
                    LAG_NONE);
        lag_map_tally(&study->started, *task);

        uint32_t name = is_thread ? name_among_arguments(finder, call) : LAG_NONE;
        struct lag_routine *routine = &study->program->routines.items[study->routine_of[*task]];
        routine->starts_thread |= is_thread;
        routine->thread_name = name == LAG_NONE ? routine->thread_name : name;
    }
}

/* A thread's class gives the name to the constructor of its superclass, or to setName(). */
static void name_own_thread(struct finder *finder, struct lag_use use)
{
    struct lag_code_study *study = finder->study;
    const struct lag_classes *classes = study->classes;
    uint32_t signature = lag_map_get(&classes->signature_of, LAG_NAME_GIVES_NOTHING);
    uint32_t owner = lag_member_of_method(classes, use.method)->owner;
    uint32_t member =
        lag_map_get(&classes->member_of, lag_hash_triple(owner, LAG_NAME_RUN, signature));
    uint32_t run = member == LAG_NONE ? LAG_NONE : classes->members.items[member].declared;

    if (run == LAG_NONE || study->routine_of[run] == LAG_NONE)
        return;

    uint32_t call = lag_symbol_at(&study->symbols, use);
    struct lag_symbol receiver = lag_symbol(&study->symbols, lag_operand(&study->symbols, call, 0));
    uint32_t name = receiver.kind == LAG_SYMBOL_PARAMETER && !receiver.position
                        ? name_among_arguments(finder, call)
                        : LAG_NONE;
    if (name != LAG_NONE)
        study->program->routines.items[study->routine_of[run]].thread_name = name;
}

static void add_queue_end(struct finder *finder, uint32_t method, uint32_t call, bool receives)
{
    struct lag_symbols *symbols = &finder->study->symbols;
    uint32_t queue = lag_bare_symbol(symbols, lag_operand(symbols, call, 0));
    struct lag_symbol symbol = lag_symbol(symbols, queue);
    uint32_t name = symbol.kind == LAG_SYMBOL_FIELD
                        ? symbols->classes->members.items[symbol.head].name
                        : LAG_NONE;
    LAG_AUTO_VECTOR lag_indexes origins = {0};

    if (!lag_find_origins(symbols, queue, &origins))
        return;
    lag_for_each (origin, &origins) {
        uint32_t made = lag_bare_symbol(symbols, *origin);

        if (made > LAG_SYMBOL_EMPTY)
            lag_push(&finder->ends, (struct end){LAG_CHANNEL_QUEUE, made, receives, method, name});
    }
}

static void add_class_end(struct finder *finder, uint32_t method, uint32_t type, bool receives)
{
    if (type != LAG_NONE && lag_map_get(&finder->study->classes->class_of, type) != LAG_NONE)
        lag_push(&finder->ends, (struct end){LAG_CHANNEL_SERIALIZED, type, receives, method, type});
}

/* What is read is known by its cast, and what is written by its type or by where it was made. */
static void add_class_ends(struct finder *finder, struct lag_use use, uint32_t call,
                           struct lag_convention convention)
{
    struct lag_symbols *symbols = &finder->study->symbols;
    bool receives = convention.purpose == LAG_PURPOSE_DESERIALIZE;
    LAG_AUTO_VECTOR lag_indexes origins = {0};

    if (convention.subject == LAG_THE_RESULT) {
        while (++use.instruction < symbols->classes->methods.items[use.method].instruction_count) {
            uint32_t later = lag_symbol_at(symbols, use);

            if (lag_symbol(symbols, later).kind == LAG_SYMBOL_CAST &&
                lag_bare_symbol(symbols, later) == call)
                add_class_end(finder, use.method, lag_symbol(symbols, later).type, true);
        }
        return;
    }

    uint32_t subject = lag_operand(symbols, call, convention.subject);
    uint32_t type = subject ? lag_symbol(symbols, subject).type : lag_symbol(symbols, call).type;
    if (subject && lag_map_get(&symbols->classes->class_of, type) == LAG_NONE &&
        lag_find_origins(symbols, subject, &origins)) {
        lag_for_each (origin, &origins)
            add_class_end(finder, use.method, lag_symbol(symbols, *origin).type, receives);
    }
    add_class_end(finder, use.method, type, receives);
}

static void look_at(struct finder *finder, struct lag_use use, struct lag_instruction instruction)
{
    const struct lag_classes *classes = finder->study->classes;
    struct lag_convention convention = lag_convention_at(classes, instruction);

    if (convention.purpose == LAG_PURPOSE_NAME_THREAD ||
        (instruction.op == LAG_OP_CALL_EXACT &&
         lag_member_of_method(classes, use.method)->name == LAG_NAME_CONSTRUCTOR))
        name_own_thread(finder, use);
    if (convention.purpose < LAG_PURPOSE_START)
        return;

    uint32_t call = lag_symbol_at(&finder->study->symbols, use);
    if (!call)
        return;
    if (convention.purpose <= LAG_PURPOSE_SUBMIT)
        add_start(finder, use.method, call, convention);
    else if (convention.purpose <= LAG_PURPOSE_DEQUEUE)
        add_queue_end(finder, use.method, call, convention.purpose == LAG_PURPOSE_DEQUEUE);
    else if (lag_member_of_method(classes, use.method)->convention.purpose != convention.purpose)
        add_class_ends(finder, use, call, convention);
}

static int compare_ends(const void *a, const void *b, void *context)
{
    const struct end *left = a;
    const struct end *right = b;

    return LAG_COMPARE(left->kind, right->kind)
               ?: LAG_COMPARE(left->carrier, right->carrier)
                      ?: LAG_COMPARE(left->receives, right->receives)
                             ?: LAG_COMPARE(left->method, right->method)
                                    ?: LAG_COMPARE(left->through, right->through);
}

/* What nearly everyone sends and reads would connect all with all. */
static void pair_ends(struct finder *finder, const struct end *ends, size_t count)
{
    LAG_AUTO_VECTOR lag_indexes senders = {0};
    LAG_AUTO_VECTOR lag_indexes receivers = {0};

    for (size_t i = 0; i < count && LAG_MAX(senders.count, receivers.count) <= MOST_ENDS; i++)
        lag_add_once(ends[i].receives ? &receivers : &senders, ends[i].method);
    if (senders.count > MOST_ENDS || receivers.count > MOST_ENDS)
        return;
    lag_for_each (sender, &senders) {
        lag_for_each (receiver, &receivers)
            add_channel(finder, ends->kind, *sender, *receiver, ends[count - 1].through);
    }
}

void lag_find_channels(struct lag_code_study *study)
{
    const struct lag_classes *classes = study->classes;
    LAG_AUTO_FREE struct finder *finder = lag_new(struct finder);

    finder->study = study;
    for (uint32_t method = 0; method < classes->methods.count; method++) {
        for (uint32_t i = 0; i < classes->methods.items[method].instruction_count; i++)
            look_at(finder, (struct lag_use){method, i}, lag_code_of(classes, method)[i]);
    }

    lag_sort(&finder->ends, compare_ends, NULL);
    for (size_t first = 0, end = 0; first < finder->ends.count; first = end) {
        const struct end *ends = finder->ends.items;

        while (end < finder->ends.count && ends[end].kind == ends[first].kind &&
               ends[end].carrier == ends[first].carrier)
            end++;
        pair_ends(finder, &ends[first], end - first);
    }
    free(finder->ends.items);
    lag_map_deinit(&finder->known);
}
