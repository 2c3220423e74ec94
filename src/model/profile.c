#include "model/profile.h"

const struct lag_profile_entry *lag_profile_find(const struct lag_profile *profile,
                                                 const char *request, const char *operation)
{
    uint32_t request_name = lag_strings_find(&profile->names, lag_text_of(request));
    uint32_t name =
        operation ? lag_strings_find(&profile->names, lag_text_of(operation)) : LAG_NONE;
    uint32_t index = lag_map_get(&profile->entry_of, lag_pair(request_name, name));

    return index == LAG_NONE || (operation && name == LAG_NONE) ? NULL
                                                                : &profile->entries.items[index];
}

uint32_t lag_profile_add(struct lag_profile *profile, const char *request, const char *operation)
{
    struct lag_profile_entry entry = {.most = -1};

    entry.request = lag_intern(&profile->names, lag_text_of(request));
    entry.operation = operation ? lag_intern(&profile->names, lag_text_of(operation)) : LAG_NONE;

    uint32_t index = *lag_map_at(&profile->entry_of, lag_pair(entry.request, entry.operation),
                                 (uint32_t)profile->entries.count);
    if (index == profile->entries.count)
        lag_push(&profile->entries, entry);
    return index;
}

void lag_profile_deinit(struct lag_profile *profile)
{
    lag_for_each (entry, &profile->entries)
        free(entry->example.text);
    free(profile->entries.items);
    lag_strings_deinit(&profile->names);
    lag_map_deinit(&profile->entry_of);
}
