#include "infer/bytecode/flow.h"

enum {
    MOST_EDGES = 200000,
    MOST_LOOPS = 256,
};

/* The blocks in the order of the code. */
struct draft {
    const struct lag_method *method;
    const struct lag_instruction *code;
    const struct lag_catcher *catchers;
    uint32_t *block_at; /* by instruction; LAG_NONE within a block */
    LAG_VECTOR(struct lag_flow_block) blocks;
    struct lag_groups after;
};

static void cut_into_blocks(struct draft *draft)
{
    uint32_t count = draft->method->instruction_count;

    draft->block_at[0] = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (draft->code[i].op >= LAG_OP_BRANCH)
            draft->block_at[i + 1] = 0;
        if (draft->code[i].op == LAG_OP_BRANCH || draft->code[i].op == LAG_OP_JUMP)
            draft->block_at[draft->code[i].operand] = 0;
    }
    for (uint32_t i = 0; i < draft->method->catcher_count; i++) {
        draft->block_at[draft->catchers[i].start] = 0;
        draft->block_at[draft->catchers[i].handler] = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!i || draft->block_at[i] != LAG_NONE) {
            draft->block_at[i] = (uint32_t)draft->blocks.count;
            lag_push(&draft->blocks, (struct lag_flow_block){i, .loop = LAG_NONE});
        }
        lag_last(&draft->blocks).end = i + 1;
    }
}

/* What is listed last is ordered first, so the order of the source is kept where it can be. */
static void link_blocks(struct draft *draft)
{
    lag_keyed_list edges = {0};

    for (uint32_t i = 0; i < draft->method->catcher_count && edges.count < MOST_EDGES; i++) {
        const struct lag_catcher *catcher = &draft->catchers[i];
        uint32_t handler = draft->block_at[catcher->handler];

        draft->blocks.items[handler].catches = true;
        for (uint32_t block = draft->block_at[catcher->start];
             block < draft->blocks.count && draft->blocks.items[block].first < catcher->end;
             block++) {
            if (block != handler)
                lag_push(&edges, (struct lag_keyed){block, handler});
        }
    }
    for (uint32_t block = 0; block < draft->blocks.count; block++) {
        struct lag_instruction last = draft->code[draft->blocks.items[block].end - 1];
        bool is_case = last.op == LAG_OP_BRANCH && !last.pops;

        if (!is_case && (last.op == LAG_OP_BRANCH || last.op == LAG_OP_JUMP))
            lag_push(&edges, (struct lag_keyed){block, draft->block_at[last.operand]});
        if (last.op <= LAG_OP_BRANCH && block + 1 < draft->blocks.count)
            lag_push(&edges, (struct lag_keyed){block, block + 1});
        if (is_case)
            lag_push(&edges, (struct lag_keyed){block, draft->block_at[last.operand]});
    }
    draft->after = lag_group(&edges, draft->blocks.count);
}

static void walk_in_postorder(const struct draft *draft, lag_indexes *ret)
{
    LAG_AUTO_FREE uint32_t *taken = lag_new_indexes(draft->blocks.count);
    LAG_AUTO_VECTOR lag_indexes path = {0};

    lag_push(&path, 0);
    taken[0] = 0;
    while (path.count) {
        uint32_t block = lag_last(&path);
        struct lag_slice after = lag_group_of(&draft->after, block);

        if (taken[block] >= after.count) {
            lag_push(ret, block);
            path.count--;
            continue;
        }

        uint32_t next = after.items[taken[block]++];
        if (taken[next] == LAG_NONE) {
            taken[next] = 0;
            lag_push(&path, next);
        }
    }
}

static void put_in_order(const struct draft *draft, struct lag_flow *flow)
{
    LAG_AUTO_FREE uint32_t *position = lag_new_indexes(draft->blocks.count);
    LAG_AUTO_VECTOR lag_indexes order = {0};
    lag_keyed_list edges = {0};

    walk_in_postorder(draft, &order);
    for (size_t i = order.count; i-- > 0;) {
        position[order.items[i]] = (uint32_t)flow->blocks.count;
        lag_push(&flow->blocks, draft->blocks.items[order.items[i]]);
    }
    for (size_t i = order.count; i-- > 0;) {
        lag_for_each_index (next, lag_group_of(&draft->after, order.items[i]))
            lag_push(&edges, (struct lag_keyed){position[next], position[order.items[i]]});
    }
    flow->before = lag_group(&edges, flow->blocks.count);
}

/* Outer loops come first, so an inner one overwrites them. */
static void mark_loop(struct lag_flow *flow, uint32_t head)
{
    struct lag_flow_block *blocks = flow->blocks.items;
    uint32_t loop = (uint32_t)flow->outer.count;
    LAG_AUTO_VECTOR lag_indexes pending = {0};

    lag_push(&flow->outer, blocks[head].loop);
    blocks[head].loop = loop;
    blocks[head].starts_loop = true;
    lag_push(&pending, head);
    while (pending.count) {
        uint32_t block = pending.items[--pending.count];

        lag_for_each_index (earlier, lag_group_of(&flow->before, block)) {
            if (earlier > head && blocks[earlier].loop != loop) {
                blocks[earlier].loop = loop;
                lag_push(&pending, earlier);
            }
        }
    }
}

void lag_flow_init(struct lag_flow *flow, const struct lag_classes *classes, uint32_t method)
{
    const struct lag_method *header = &classes->methods.items[method];
    struct draft draft = {
        .method = header,
        .code = lag_code_of(classes, method),
        .catchers = header->catcher_count ? &classes->catchers.items[header->first_catcher] : NULL,
        .block_at = lag_new_indexes(header->instruction_count + 1),
    };

    *flow = (struct lag_flow){0};
    lag_reserve(&draft.blocks, 1);
    cut_into_blocks(&draft);
    link_blocks(&draft);
    put_in_order(&draft, flow);
    for (uint32_t block = 0; block < flow->blocks.count && flow->outer.count < MOST_LOOPS;
         block++) {
        struct lag_slice before = lag_group_of(&flow->before, block);

        if (before.count && before.items[before.count - 1] >= block)
            mark_loop(flow, block);
    }
    free(draft.block_at);
    free(draft.blocks.items);
    lag_groups_deinit(&draft.after);
}

void lag_flow_deinit(struct lag_flow *flow)
{
    free(flow->blocks.items);
    free(flow->outer.items);
    lag_groups_deinit(&flow->before);
}

bool lag_is_in_loop(const struct lag_flow *flow, uint32_t block, uint32_t loop)
{
    uint32_t around = flow->blocks.items[block].loop;

    while (around != LAG_NONE && around != loop)
        around = flow->outer.items[around];
    return around == loop;
}
