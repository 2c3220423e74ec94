#include "pipeline/profiles.h"

#include "base/hash.h"
#include "pipeline/log_properties.h"
#include "pipeline/workflows.h"

struct profiler {
    lag_workflows workflows;
    struct lag_log_profile *profiles; /* by log */
    struct lag_log_context *contexts; /* likewise */
    struct lag_map index_of;          /* by log */
    struct lag_map is_linked;         /* by pair of indexes */
};

const char *lag_profile_type_of(const struct lag_content *content)
{
    return lag_workflow_type_name(lag_workflow_type_of(content));
}

static uint32_t index_of(const struct profiler *profiler, const struct lag_workflow_member *member)
{
    return lag_map_get(&profiler->index_of, (uintptr_t)member->session->log);
}

static void add_link(struct profiler *profiler, uint32_t from, uint32_t to)
{
    const struct lag_log_profile *target = &profiler->profiles[to];

    if (from != to && lag_map_tally(&profiler->is_linked, lag_pair(from, to)) == 1)
        lag_push(&profiler->profiles[from].links,
                 (struct lag_log_link){target->type, lag_duplicate(target->path)});
}

/* The logs of the whole workflow lead to each other and to the workers, and those to their traces.
 */
static bool are_linked(const struct lag_workflow_member *member,
                       const struct lag_workflow_member *other)
{
    enum lag_workflow_type type = member->session->log->type;
    enum lag_workflow_type other_type = other->session->log->type;

    if (lag_is_call_trace(other_type))
        return type == LAG_WORKFLOW_WORKER && member->worker == other->worker;
    if (other_type == LAG_WORKFLOW_WORKER)
        return type <= LAG_WORKFLOW_JOURNAL;
    return type != LAG_WORKFLOW_WORKER;
}

static void link_members(struct profiler *profiler, const struct lag_workflow *workflow)
{
    lag_for_each (member, &workflow->members) {
        struct lag_log_context *context = &profiler->contexts[index_of(profiler, member)];

        *context = (struct lag_log_context){workflow, member};
        if (lag_is_call_trace(member->session->log->type))
            continue;

        lag_for_each (other, &workflow->members) {
            if (!are_linked(member, other))
                continue;
            add_link(profiler, index_of(profiler, member), index_of(profiler, other));
            add_link(profiler, index_of(profiler, other), index_of(profiler, member));
        }
    }
}

static int compare_links(const void *a, const void *b, void *context)
{
    return strcmp(((const struct lag_log_link *)a)->path, ((const struct lag_log_link *)b)->path);
}

static void note_workers(struct lag_log_profile *profile,
                         const struct lag_workflow_session *session)
{
    lag_for_each (worker, &session->workers) {
        if (worker->id)
            lag_push(&profile->workers, lag_hash(lag_text_of(worker->id)));
    }
}

static void find_workers(struct lag_log_profile *profile, const struct lag_workflow_log *log,
                         struct lag_log_context context)
{
    profile->is_worker = log->type == LAG_WORKFLOW_WORKER;
    if (log->type > LAG_WORKFLOW_WORKER)
        return;
    lag_for_each (session, &log->sessions)
        note_workers(profile, session);
    if (log->type == LAG_WORKFLOW_JOURNAL && context.workflow)
        note_workers(profile, &context.workflow->whole);
}

void lag_profile_logs(struct lag_intake *intake, lag_log_profiles *ret)
{
    LAG_CLEANUP(lag_workflow_logs_deinit) lag_workflow_logs logs = {0};
    LAG_AUTO_VECTOR lag_indexes files = {0};

    for (uint32_t i = 0; i < intake->files.list.count; i++)
        lag_push(&files, i);
    lag_read_workflow_logs(intake, &files, NULL, &logs);
    lag_profile_workflow_logs(&logs, ret);
}

void lag_profile_workflow_logs(const lag_workflow_logs *logs, lag_log_profiles *ret)
{
    struct profiler profiler = {0};
    LAG_CLEANUP(lag_masker_deinit) struct lag_masker masker;

    *ret = (lag_log_profiles){0};
    lag_masker_init(&masker, true, &(lag_regexes){0});
    lag_gather_workflows(logs, &profiler.workflows);
    lag_for_each (log, logs) {
        lag_map_at(&profiler.index_of, (uintptr_t)*log, (uint32_t)ret->count);
        lag_push(ret, (struct lag_log_profile){lag_duplicate((*log)->path),
                                               lag_workflow_type_name((*log)->type)});
    }

    profiler.profiles = ret->items;
    profiler.contexts = lag_new_array(struct lag_log_context, ret->count);
    lag_for_each (workflow, &profiler.workflows)
        link_members(&profiler, workflow);
    for (size_t i = 0; i < ret->count; i++) {
        lag_sort(&ret->items[i].links, compare_links, NULL);
        ret->items[i].properties =
            lag_log_properties(logs->items[i], profiler.contexts[i], &masker);
        find_workers(&ret->items[i], logs->items[i], profiler.contexts[i]);
    }

    free(profiler.contexts);
    lag_map_deinit(&profiler.index_of);
    lag_map_deinit(&profiler.is_linked);
    lag_workflows_deinit(&profiler.workflows);
}

void lag_log_profiles_deinit(lag_log_profiles *profiles)
{
    lag_for_each (profile, profiles) {
        lag_for_each (link, &profile->links)
            free(link->path);
        free(profile->links.items);
        free(profile->workers.items);
        free(profile->path);
        free(profile->properties);
    }
    lag_vector_deinit(profiles);
}
