/* A workflow in Makeflow's classic language. Its variables are not expanded. */
#include "formats/workflow/reader.h"

struct rule_file {
    const char *category;

    /* The statement in hand, whose lines backslashes join. */
    lag_buffer joined;
    struct lag_place first_line;
    bool is_indented;
    bool goes_on;
};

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
                       const struct rule_file *file)
{
    struct lag_rule *rule = lag_rule_at(reader->session, (uint32_t)reader->session->rules.count);

    if (!rule)
        return;
    rule->outputs = lag_keep_word(reader, lag_text_trim(lag_text_split(&line, ':')));
    rule->inputs = lag_keep_word(reader, lag_text_trim(line));
    rule->category = file->category;
    rule->definition = file->first_line;
}

static void take_statement(struct lag_workflow_reader *reader, struct rule_file *file)
{
    struct lag_workflow_session *session = reader->session;
    struct lag_text line = lag_text_trim(lag_buffer_text(&file->joined));
    struct lag_text name;

    file->joined.count = 0;
    if (lag_text_starts_with(line, "#"))
        return;

    if (file->is_indented && session->rules.count && !lag_last(&session->rules).command) {
        lag_last(&session->rules).is_local = lag_take_prefix(&line, "LOCAL ");
        lag_last(&session->rules).command = lag_keep_word(reader, line);
    } else if (lag_take_prefix(&line, ".MAKEFLOW CATEGORY ")) {
        file->category = keep_unquoted(reader, lag_text_trim(line));
    } else if (take_assignment(&line, &name)) {
        if (lag_text_is(name, "CATEGORY"))
            file->category = keep_unquoted(reader, line);
    } else if (lag_text_has(line, ':')) {
        begin_rule(reader, line, file);
    }
}

static void take_line(struct lag_workflow_reader *reader, struct lag_text line)
{
    struct rule_file *file = reader->state;

    if (!file->goes_on) {
        file->first_line = reader->place;
        file->is_indented = lag_is_blank(line.data[0]);
    }
    file->goes_on = lag_text_ends_with(line, "\\");
    lag_append(&file->joined, lag_text_head(line, line.size - file->goes_on));
    if (!file->goes_on)
        take_statement(reader, file);
}

static void code(struct lag_workflow_reader *reader, struct lag_workflow_coder *coder)
{
    struct rule_file *file = reader->state;

    lag_code_word(coder, &file->category);
    lag_code_buffer(coder, &file->joined);
    lag_code_place(coder, &file->first_line);
    lag_code_field(&coder->codec, file->is_indented, true);
    lag_code_field(&coder->codec, file->goes_on, true);
}

static void conclude(struct lag_workflow_reader *reader)
{
    struct rule_file *file = reader->state;

    if (file->goes_on)
        take_statement(reader, file);
}

static void deinit(struct lag_workflow_reader *reader)
{
    struct rule_file *file = reader->state;

    free(file->joined.items);
}

const struct lag_workflow_dialect lag_rule_file_dialect = {
    sizeof(struct rule_file), NULL, take_line, code, conclude, deinit,
};
