/* Properties and links. The logs of a workflow shed light on each other, so a run is done as one.
 */
#include "formats/workflow/checkpoint.h"
#include "pipeline/profiles.h"
#include "server/store/keeper.h"
#include "server/store/readings.h"
#include "server/store/ties.h"

struct member {
    int64_t number;
    struct lag_uuid id;
    char *name;
};

typedef LAG_VECTOR(struct member) member_list;

static void list_members(struct lag_store *store, const char *run, member_list *ret)
{
    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&store->manifest,
                   "SELECT number, id, name FROM logs WHERE run = ? AND EXISTS (SELECT 1 FROM "
                   "readings WHERE log = number) ORDER BY name",
                   lag_sql_string(run));

    while (lag_next_row(&rows)) {
        lag_push(ret, (struct member){lag_column_integer(&rows, 0),
                                      .name = lag_duplicate(lag_column_string(&rows, 2))});
        lag_parse_uuid(lag_column_bytes(&rows, 1), &lag_last(ret).id);
    }
}

/* Leaves the members whose checkpoints open. The others are of another version, and are read again.
 */
static void open_members(struct lag_store *store, member_list *members, lag_workflow_logs *ret)
{
    LAG_AUTO_VECTOR lag_buffer checkpoint = {0};

    lag_for_each (member, members) {
        lag_recall_reading(store, member->number, LAG_READING_CHECKPOINT, &checkpoint);

        struct lag_workflow_log *log =
            lag_open_checkpoint(lag_buffer_text(&checkpoint), member->name, 0);
        free(member->name);
        member->name = NULL;
        if (log) {
            members->items[ret->count] = *member;
            lag_push(ret, log);
        } else {
            lag_execute(&store->manifest,
                        "UPDATE logs SET progress = NULL, is_settled = 0 WHERE number = ?",
                        lag_sql_integer(member->number));
        }
    }
    members->count = ret->count;
}

static int compare_path_to_profile(const void *path, const void *profile)
{
    return strcmp(path, ((const struct lag_log_profile *)profile)->path);
}

static void keep_profile(struct lag_store *store, const member_list *members,
                         const lag_log_profiles *profiles, size_t index)
{
    const struct lag_log_profile *profile = &profiles->items[index];
    const struct member *member = &members->items[index];
    struct lag_datum number = lag_sql_integer(member->number);

    if (!lag_find_log(store, &member->id))
        return;
    lag_keep_reading(store, member->number, LAG_READING_PROPERTIES, profile->type,
                     lag_text_of(profile->properties));
    lag_for_each (worker, &profile->workers)
        lag_keep_tie(store, &(struct lag_tie){member->id, *worker, profile->is_worker, false,
                                              profile->type});

    lag_execute(&store->manifest, "DELETE FROM links WHERE log = ?", number);
    lag_for_each (link, &profile->links) {
        const struct lag_log_profile *other = bsearch(link->path, profiles->items, profiles->count,
                                                      sizeof(*other), compare_path_to_profile);

        lag_execute(&store->manifest, "INSERT INTO links VALUES (?, ?)", number,
                    lag_sql_integer(members->items[other - profiles->items].number));
    }
}

/* What the monitor knew: who started the command, and which other logs it wrote. */
static void keep_family_ties(struct lag_store *store, const char *run)
{
    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&store->manifest,
                   "SELECT id, type, parent, sibling FROM logs WHERE run = ? AND NOT is_linked",
                   lag_sql_string(run));

    while (lag_next_row(&rows)) {
        struct lag_tie tie = {.is_offer = true, .type = lag_column_string(&rows, 1)};
        struct lag_uuid sought[2];

        lag_parse_uuid(lag_column_bytes(&rows, 0), &tie.log);
        lag_uuid_in_url(lag_column_bytes(&rows, 2), &sought[0]);
        lag_parse_uuid(lag_column_bytes(&rows, 3), &sought[1]);
        tie.key = lag_key_of(&tie.log);
        lag_keep_tie(store, &tie);

        for (size_t i = 0; i < LAG_COUNT_OF(sought); i++) {
            if (sought[i].text[0])
                lag_keep_tie(store,
                             &(struct lag_tie){tie.log, lag_key_of(&sought[i]), .type = tie.type});
        }
    }
}

static bool link_run(struct lag_store *store, const char *run)
{
    LAG_AUTO_VECTOR member_list members = {0};
    LAG_CLEANUP(lag_workflow_logs_deinit) lag_workflow_logs logs = {0};
    LAG_CLEANUP(lag_log_profiles_deinit) lag_log_profiles profiles = {0};

    if (lag_execute(
            &store->manifest,
            "SELECT 1 FROM logs JOIN readings ON log = number WHERE run = ? AND NOT is_linked",
            lag_sql_string(run))) {
        list_members(store, run, &members);
        open_members(store, &members, &logs);
        lag_profile_workflow_logs(&logs, &profiles);
    }

    lag_begin_change(&store->manifest);
    for (size_t i = 0; i < LAG_MIN(profiles.count, members.count); i++)
        keep_profile(store, &members, &profiles, i);
    keep_family_ties(store, run);
    lag_execute(&store->manifest, "UPDATE logs SET is_linked = 1 WHERE run = ? AND NOT is_linked",
                lag_sql_string(run));
    return lag_store_notice(store, lag_end_change(&store->manifest));
}

/* To be freed; NULL past the last. */
static char *next_unlinked_run(struct lag_store *store, const char *after)
{
    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&store->manifest,
                   "SELECT run FROM logs WHERE NOT is_linked AND run > ? ORDER BY run LIMIT 1",
                   lag_sql_string(after));

    return lag_next_row(&rows) ? lag_duplicate(lag_column_string(&rows, 0)) : NULL;
}

void lag_link_logs(struct lag_store *store)
{
    char *run = next_unlinked_run(store, "");

    while (run) {
        char *next = link_run(store, run) ? next_unlinked_run(store, run) : NULL;

        free(run);
        run = next;
    }
}
