#include "server/store/ties.h"

#include "base/hash.h"

uint64_t lag_key_of(const struct lag_uuid *id)
{
    return lag_hash(lag_text_of(id->text));
}

/* No other server has a say on a log that is held here. */
void lag_keep_tie(struct lag_store *store, const struct lag_tie *tie)
{
    lag_execute(
        &store->manifest,
        "INSERT INTO ties (log, key, is_offer, server, type, is_gone) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET number = (SELECT max(number) + 1 FROM ties), server = "
        "excluded.server, "
        "type = excluded.type, is_gone = excluded.is_gone "
        "WHERE (server, type, is_gone) IS NOT (excluded.server, excluded.type, excluded.is_gone) "
        "AND (server IS NOT NULL OR excluded.server IS NULL OR is_gone)",
        lag_sql_string(tie->log.text), lag_sql_integer((int64_t)tie->key),
        lag_sql_integer(tie->is_offer), lag_sql_row(tie->server), lag_sql_string(tie->type),
        lag_sql_integer(tie->is_gone));
}

static bool is_offered(struct lag_store *store, const struct lag_uuid *id)
{
    return lag_execute(&store->manifest, "SELECT 1 FROM ties WHERE key = ? AND is_offer = 1",
                       lag_sql_integer((int64_t)lag_key_of(id)));
}

void lag_each_link(struct lag_store *store, const struct lag_stored_log *entry,
                   lag_link_found *found, void *context)
{
    struct lag_uuid id;
    LAG_AUTO_ROWS struct lag_rows rows = lag_select(
        &store->manifest,
        "SELECT id, type, NULL FROM links JOIN logs ON number = other WHERE log = ?1 UNION "
        "SELECT other.log, other.type, url || '/logs/' || other.log FROM ties AS own "
        "CROSS JOIN ties AS other ON other.key = own.key AND other.is_offer = 1 - own.is_offer "
        "LEFT JOIN servers ON servers.number = other.server WHERE own.log = ?2 AND other.log != ?2 "
        "AND NOT other.is_gone",
        lag_sql_integer(entry->number), lag_sql_string(entry->id.text));

    while (lag_next_row(&rows)) {
        if (lag_parse_uuid(lag_column_bytes(&rows, 0), &id))
            found(context, &id, lag_column_string(&rows, 1), lag_column_string(&rows, 2));
    }

    /* Without a catalog, all that is known of a parent elsewhere is the URL that it passed on. */
    if (entry->parent && lag_uuid_in_url(lag_text_of(entry->parent), &id) &&
        !is_offered(store, &id))
        found(context, &id, "log", entry->parent);
}
