#include "infer/objects/folders.h"

enum {
    LEAST_LOGS = 2,
    MOST_DEPTH = 3,
    LEAST_SHARED_IDS = 4,
};

/* A folder directly below the one that is being split. */
struct branch {
    struct lag_text folder;
    lag_indexes sources;
    size_t stamped;
    lag_time first;
    lag_time last;
    size_t shared_ids;
    bool entangled; /* it overlaps another, or shares ids with one */
};

struct splitter {
    const struct lag_vocabulary *vocabulary;
    char *const *paths;
    struct lag_text *folder_of;
};

typedef LAG_VECTOR(struct branch) branches;

struct lag_text lag_parent_folder(struct lag_text path)
{
    path.size -= path.size > 0;
    return lag_text_head(path, path.size - lag_text_after_last(path, '/').size);
}

struct lag_text lag_folder_holding(struct lag_text folder, const char *path)
{
    while (strncmp(path, folder.data, folder.size) != 0)
        folder = lag_parent_folder(folder);
    return folder;
}

static void add_to_branch(struct branch *branch, uint32_t index, const struct lag_source *source)
{
    lag_push(&branch->sources, index);
    if (source->first == LAG_NO_TIME || source->is_recording)
        return;

    branch->stamped++;
    branch->first = LAG_MIN(branch->first, source->first);
    branch->last = LAG_MAX(branch->last, source->last);
}

static void find_branches(const struct splitter *splitter, const lag_indexes *sources,
                          branches *all)
{
    LAG_CLEANUP(lag_strings_deinit) struct lag_strings names = {0};
    struct lag_text top = lag_parent_folder(lag_text_of(splitter->paths[sources->items[0]]));

    lag_reserve(all, 1);
    lag_for_each (source, sources)
        top = lag_folder_holding(top, splitter->paths[*source]);

    lag_for_each (source, sources) {
        const char *path = splitter->paths[*source];
        struct lag_text folder =
            lag_text_between(path, strchrnul(path + top.size + (path[top.size] == '/'), '/'));
        uint32_t index = lag_intern(&names, folder);

        if (index == all->count)
            lag_push(all, (struct branch){
                              .folder = folder, .first = LAG_END_OF_TIME, .last = LAG_NO_TIME});
        add_to_branch(&all->items[index], *source,
                      &splitter->vocabulary->summary->sources.items[*source]);
    }
}

static int compare_by_start(const void *a, const void *b, void *context)
{
    return LAG_COMPARE(((const struct branch *)a)->first, ((const struct branch *)b)->first);
}

static void find_overlaps(branches *all)
{
    struct branch *latest = NULL;

    lag_sort(all, compare_by_start, NULL);
    lag_for_each (branch, all) {
        if (latest && branch->stamped && branch->first <= latest->last) {
            latest->entangled = true;
            branch->entangled = true;
        }
        if (!latest || branch->last > latest->last)
            latest = branch;
    }
}

/* Separate runs have an id or two in common: a build, a cluster. */
static void share_id(struct branch *branch)
{
    branch->entangled |= ++branch->shared_ids >= LEAST_SHARED_IDS;
}

static void note_ids(const struct lag_vocabulary *vocabulary, struct lag_range range, branches *all,
                     uint32_t branch, uint32_t *seen_in)
{
    for (uint32_t i = 0; i < range.count; i++) {
        uint32_t name = lag_term_unique_name(vocabulary, &vocabulary->terms.items[range.first + i]);

        if (name == LAG_NONE)
            continue;
        if (seen_in[name] != LAG_NONE && seen_in[name] != branch) {
            share_id(&all->items[seen_in[name]]);
            share_id(&all->items[branch]);
        }
        seen_in[name] = branch;
    }
}

static void find_shared_ids(const struct lag_vocabulary *vocabulary, branches *all)
{
    LAG_AUTO_FREE uint32_t *branch_of = lag_new_indexes(vocabulary->summary->sources.count);
    LAG_AUTO_FREE uint32_t *seen_in = lag_new_indexes(vocabulary->names.count);

    for (uint32_t branch = 0; branch < all->count; branch++) {
        lag_for_each (source, &all->items[branch].sources)
            branch_of[*source] = all->items[branch].stamped ? branch : LAG_NONE;
    }

    lag_for_each (part, &vocabulary->summary->parts) {
        if (branch_of[part->source] == LAG_NONE)
            continue;
        lag_for_each (token, &part->tokens)
            note_ids(vocabulary, vocabulary->token_terms[*token], all, branch_of[part->source],
                     seen_in);
        lag_for_each (context, &part->contexts)
            note_ids(vocabulary, vocabulary->context_terms[*context], all, branch_of[part->source],
                     seen_in);
    }
}

static size_t count_separate(const branches *all)
{
    size_t count = 0;

    lag_for_each (branch, all)
        count += !branch->entangled && branch->stamped >= LEAST_LOGS;
    return count;
}

static void split(const struct splitter *splitter, const lag_indexes *sources, unsigned depth)
{
    LAG_AUTO_VECTOR branches all = {0};

    find_branches(splitter, sources, &all);
    find_overlaps(&all);
    if (all.count > 1 && count_separate(&all))
        find_shared_ids(splitter->vocabulary, &all);

    bool splits = count_separate(&all) > 1;
    lag_for_each (branch, &all) {
        if (splits && !branch->entangled && branch->stamped >= LEAST_LOGS) {
            lag_for_each (source, &branch->sources)
                splitter->folder_of[*source] = branch->folder;
            if (depth < MOST_DEPTH)
                split(splitter, &branch->sources, depth + 1);
        }
        free(branch->sources.items);
    }
}

void lag_split_by_folder(const struct lag_vocabulary *vocabulary, char *const *paths,
                         const lag_indexes *sources, struct lag_text *folder_of)
{
    if (sources->count)
        split(&(struct splitter){vocabulary, paths, folder_of}, sources, 1);
}
