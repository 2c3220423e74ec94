/* A workflow in Makeflow's classic language. Its variables are not expanded. */
#include "formats/workflow/reader.h"

bool lag_is_rule_file(const char *path, struct lag_text head)
{
    struct lag_text name = lag_text_after_last(lag_rotation_stem(lag_text_of(path)), '/');

    return lag_text_listed(lag_text_after_last(name, '.'), "mf makeflow mflow") &&
           (lag_text_contains(head, "\n\t") || lag_text_contains(head, "\n  ")) &&
           !lag_text_starts_with(head, "Manifest-Version:");
}

/* "NAME=VALUE", unless a colon comes first. A rule may rename its files with "->". */
static bool take_assignment(struct lag_text *rest, struct lag_text *name)
{
    struct lag_text value = *rest;

    *name = lag_text_split(&value, '=');
    if (name->size == rest->size || lag_text_has(*name, ':'))
        return false;
    *name = lag_text_trim(*name);
    *rest = lag_text_trim(value);
    return true;
}

static const char *keep_unquoted(struct lag_workflow_reader *reader, struct lag_text value)
{
    if (lag_take_prefix(&value, "\""))
        value = lag_text_split(&value, '"');
    return lag_keep_word(reader, value);
}

static void begin_rule(struct lag_workflow_reader *reader, struct lag_text line,
                       const char *category)
{
    struct lag_rule *rule = lag_rule_at(reader->session, (uint32_t)reader->session->rules.count);

    if (!rule)
        return;
    rule->outputs = lag_keep_word(reader, lag_text_trim(lag_text_split(&line, ':')));
    rule->inputs = lag_keep_word(reader, lag_text_trim(line));
    rule->category = category;
    rule->definition = reader->place;
}

/* Joins the lines that a backslash continues. The place stays that of the first. */
static struct lag_text whole_line(struct lag_workflow_reader *reader, struct lag_text line,
                                  lag_buffer *joined)
{
    struct lag_place first = reader->place;

    joined->count = 0;
    while (lag_text_ends_with(line, "\\")) {
        lag_append(joined, lag_text_head(line, line.size - 1));
        if (!lag_next_workflow_line(reader, &line))
            line = lag_text_of("");
    }
    lag_append(joined, line);
    reader->place = first;
    return lag_text_trim(lag_buffer_text(joined));
}

void lag_read_rule_file(struct lag_workflow_reader *reader)
{
    struct lag_workflow_session *session = reader->session;
    LAG_AUTO_VECTOR lag_buffer joined = {0};
    const char *category = NULL;
    struct lag_text line;
    struct lag_text name;

    while (lag_next_workflow_line(reader, &line)) {
        bool is_indented = lag_is_blank(line.data[0]);

        line = whole_line(reader, line, &joined);
        if (lag_text_starts_with(line, "#"))
            continue;

        if (is_indented && session->rules.count && !lag_last(&session->rules).command) {
            lag_last(&session->rules).is_local = lag_take_prefix(&line, "LOCAL ");
            lag_last(&session->rules).command = lag_keep_word(reader, line);
        } else if (lag_take_prefix(&line, ".MAKEFLOW CATEGORY ")) {
            category = keep_unquoted(reader, lag_text_trim(line));
        } else if (take_assignment(&line, &name)) {
            category = lag_text_is(name, "CATEGORY") ? keep_unquoted(reader, line) : category;
        } else if (lag_text_has(line, ':')) {
            begin_rule(reader, line, category);
        }
    }
}
