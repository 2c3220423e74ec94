#include "infer/bytecode/symbols.h"

enum {
    MOST_STEPS_TO_ORIGINS = 64,
    MOST_SOURCES = 12,
    MOST_APPENDED_IN_A_BRANCH = 64,
};

void lag_symbols_init(struct lag_symbols *symbols, const struct lag_hierarchy *hierarchy)
{
    *symbols =
        (struct lag_symbols){hierarchy->classes, hierarchy,
                             .first_outcome = lag_new_indexes(hierarchy->classes->methods.count)};
    for (unsigned kind = 0; kind <= LAG_SYMBOL_EMPTY; kind++)
        lag_add_symbol(symbols, (struct lag_symbol){(uint8_t)kind, .type = LAG_NONE});
}

void lag_symbols_deinit(struct lag_symbols *symbols)
{
    free(symbols->list.items);
    free(symbols->operands.items);
    free(symbols->outcomes.items);
    free(symbols->first_outcome);
}

uint32_t lag_operand(const struct lag_symbols *symbols, uint32_t call, unsigned position)
{
    struct lag_symbol symbol = lag_symbol(symbols, call);

    if (symbol.kind < LAG_SYMBOL_CALL ||
        position > lag_signature_of(symbols->classes, symbol.head)->parameter_count)
        return LAG_SYMBOL_ABSENT;
    return symbols->operands.items[symbol.tail + position];
}

uint32_t lag_bare_symbol(const struct lag_symbols *symbols, uint32_t index)
{
    while (lag_symbol(symbols, index).kind == LAG_SYMBOL_NAMED ||
           lag_symbol(symbols, index).kind == LAG_SYMBOL_CAST)
        index = lag_symbol(symbols, index).tail;
    return index;
}

uint32_t lag_join_symbols(struct lag_symbols *symbols, uint32_t head, uint32_t tail, uint32_t type)
{
    return lag_add_symbol(symbols,
                          (struct lag_symbol){.kind = LAG_SYMBOL_JOINED,
                                              .type = type,
                                              .head = head,
                                              .tail = tail,
                                              .identity = lag_symbol(symbols, head).identity});
}

/* The last state that both have been in; or absent. */
static uint32_t shared_start(const struct lag_symbols *symbols, uint32_t first, uint32_t second)
{
    for (unsigned steps = 0; first != second; steps++) {
        struct lag_symbol later = lag_symbol(symbols, LAG_MAX(first, second));

        if (later.kind != LAG_SYMBOL_JOINED || steps == MOST_APPENDED_IN_A_BRANCH)
            return LAG_SYMBOL_ABSENT;
        first = LAG_MIN(first, second);
        second = later.head;
    }
    return first;
}

static uint32_t appended_since(struct lag_symbols *symbols, uint32_t state, uint32_t start)
{
    struct lag_symbol last = lag_symbol(symbols, state);

    return state == start ? LAG_SYMBOL_EMPTY
                          : lag_join_symbols(symbols, appended_since(symbols, last.head, start),
                                             last.tail, last.type);
}

static uint32_t add_choice(struct lag_symbols *symbols, uint32_t first, uint32_t second)
{
    struct lag_symbol left = lag_symbol(symbols, first);
    struct lag_symbol right = lag_symbol(symbols, second);

    return lag_add_symbol(symbols,
                          (struct lag_symbol){
                              .kind = LAG_SYMBOL_CHOICE,
                              .type = left.type == LAG_NONE ? right.type : left.type,
                              .head = first,
                              .tail = second,
                              .identity = left.identity == right.identity ? left.identity : 0,
                          });
}

uint32_t lag_merge_symbols(struct lag_symbols *symbols, uint32_t first, uint32_t second)
{
    if (first == second || !first || !second)
        return first == second ? first : LAG_SYMBOL_ABSENT;

    uint32_t start = shared_start(symbols, first, second);
    if (!start)
        return add_choice(symbols, first, second);

    uint32_t left = appended_since(symbols, first, start);
    uint32_t right = appended_since(symbols, second, start);
    return lag_join_symbols(symbols, start, add_choice(symbols, left, right), LAG_NONE);
}

/* Adds what is written to a field or passed for a parameter. False if there is too much of it. */
static bool add_sources(struct lag_symbols *symbols, struct lag_symbol symbol, lag_indexes *pending,
                        bool *has_any)
{
    LAG_AUTO_VECTOR lag_uses uses = {0};
    bool is_field = symbol.kind == LAG_SYMBOL_FIELD;

    if (is_field ? !lag_find_writes(symbols->hierarchy, symbol.head, MOST_SOURCES, &uses)
                 : !lag_find_calls(symbols->hierarchy, symbol.head, MOST_SOURCES, &uses))
        return false;
    lag_for_each (use, &uses) {
        uint32_t outcome = lag_symbol_at(symbols, *use);
        uint32_t source = is_field ? outcome : lag_operand(symbols, outcome, symbol.position);

        lag_add_once(pending, source ?: LAG_SYMBOL_UNKNOWN);
    }
    *has_any = uses.count;
    return true;
}

bool lag_find_origins(struct lag_symbols *symbols, uint32_t index, lag_indexes *into)
{
    LAG_AUTO_VECTOR lag_indexes pending = {0};

    lag_push(&pending, index);
    for (size_t i = 0; i < pending.count && pending.count < MOST_STEPS_TO_ORIGINS; i++) {
        uint32_t bare = lag_bare_symbol(symbols, pending.items[i]);
        struct lag_symbol symbol = lag_symbol(symbols, bare);
        bool is_followed = symbol.kind == LAG_SYMBOL_CHOICE || symbol.kind == LAG_SYMBOL_NULL;

        if (symbol.kind == LAG_SYMBOL_CHOICE) {
            lag_add_once(&pending, symbol.head);
            lag_add_once(&pending, symbol.tail);
        }
        if ((symbol.kind == LAG_SYMBOL_FIELD ||
             (symbol.kind == LAG_SYMBOL_PARAMETER && symbol.position)) &&
            !add_sources(symbols, symbol, &pending, &is_followed))
            return false;
        if (!is_followed)
            lag_add_once(into, pending.items[i]);
    }
    return pending.count < MOST_STEPS_TO_ORIGINS && into->count;
}
