#include "analysis/capacity/capacity.h"
uint32_t lag_find_manager(const struct lag_run *run)
{
    return LAG_NONE;
}
bool lag_manager_of_run(const struct lag_run *run, struct lag_manager *ret)
{
    *ret = (struct lag_manager){0};
    return false;
}
