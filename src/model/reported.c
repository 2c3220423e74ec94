#include "model/reported.h"

struct translation {
    struct lag_tagging *into;
    const struct lag_tagging *from;
    uint32_t *words;
};

static struct lag_tag_range copy_tags(const struct translation *translation,
                                      struct lag_tag_range range)
{
    uint32_t first = lag_next_tag(translation->into);

    for (uint32_t i = 0; i < range.count; i++) {
        struct lag_tag tag = translation->from->tags.items[range.first + i];

        tag.key = translation->words[tag.key];
        if (tag.form != LAG_TAG_COUNT)
            tag.value = translation->words[tag.value];
        lag_push(&translation->into->tags, tag);
    }
    return lag_tags_from(translation->into, first);
}

static void copy_spans(struct lag_reported *into, const struct lag_reported *from)
{
    const struct lag_strings *words = &from->tagging.words;
    LAG_AUTO_FREE uint32_t *new_words = lag_new_indexes(lag_strings_count(words));
    LAG_AUTO_FREE uint32_t *new_emitters = lag_new_indexes(from->tagging.emitters.count);
    struct translation translation = {&into->tagging, &from->tagging, new_words};

    for (uint32_t i = 0; i < lag_strings_count(words); i++)
        new_words[i] = lag_intern(&into->tagging.words, lag_strings_text(words, i));

    for (size_t i = 0; i < from->tagging.emitters.count; i++) {
        const struct lag_emitter *emitter = &from->tagging.emitters.items[i];

        new_emitters[i] = lag_add_emitter(&into->tagging, lag_strings_text(words, emitter->service),
                                          copy_tags(&translation, emitter->tags).first);
    }

    lag_for_each (span, &from->spans) {
        struct lag_reported_span copy = *span;

        copy.name = new_words[span->name];
        copy.emitter = new_emitters[span->emitter];
        copy.tags = copy_tags(&translation, span->tags);
        lag_push(&into->spans, copy);
    }
}

void lag_reported_absorb(struct lag_reported *into, struct lag_reported *from, uint32_t source)
{
    lag_for_each (span, &from->spans)
        span->place.source = source;

    /* One large file is thus never in memory twice. */
    if (!into->spans.count) {
        lag_reported_deinit(into);
        *into = *from;
        *from = (struct lag_reported){0};
        return;
    }
    copy_spans(into, from);
    lag_reported_deinit(from);
}

void lag_reported_deinit(struct lag_reported *reported)
{
    lag_tagging_deinit(&reported->tagging);
    free(reported->spans.items);
    *reported = (struct lag_reported){0};
}
