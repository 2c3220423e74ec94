#include "base/heap.h"

void lag_heap_add(lag_time_heap *heap, lag_time time)
{
    size_t at = heap->count;

    lag_push(heap, time);
    for (; at && heap->items[(at - 1) / 2] > time; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = time;
}

lag_time lag_heap_take(lag_time_heap *heap)
{
    lag_time *times = heap->items;
    lag_time first = times[0];
    size_t count = --heap->count;
    size_t at = 0;

    for (size_t child = 1; child < count; at = child, child = at * 2 + 1) {
        child += child + 1 < count && times[child + 1] < times[child];
        if (times[child] >= times[count])
            break;
        times[at] = times[child];
    }
    times[at] = times[count];
    return first;
}
