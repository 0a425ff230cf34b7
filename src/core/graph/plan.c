/* Puts a graph's commands into the order of a replay. Those that can fail keep the order in which their
 * errors would reach the trunk, so the first error of a replay is the one that plain queues would end with.
 */
#include "graph.h"

#include <stdlib.h>

typedef struct planner {
    kp_graph *graph;
    size_t turns, last_fallible_level;
} planner;

/* By the program's fault, and not the driver's. */
static bool can_fail(const kp_device *device, const kp_command *command) {
    if (command->kind == KP_COMMAND_LAUNCH)
        return ((const kp_launch_command *)command)->may_report || device->observers.start_launch;
    return command->kind == KP_COMMAND_HOST_TASK || command->kind == KP_COMMAND_GRAPH;
}

static size_t greater(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t level_after(const kp_graph *graph, size_t index) {
    return index == KP_NO_NODE ? 0 : graph->nodes[index].level + (graph->nodes[index].command != NULL);
}

static void give_turn(planner *p, kp_node *node) {
    node->turn = ++p->turns;
    node->level = greater(level_after(p->graph, node->previous), level_after(p->graph, node->awaited));
    if (node->command && can_fail(p->graph->device, node->command))
        node->level = p->last_fallible_level = greater(node->level, p->last_fallible_level);
}

static bool lacks_turn(const kp_graph *graph, size_t index) {
    return index != KP_NO_NODE && !graph->nodes[index].turn;
}

/* Depth first from the end, a branch's own past before what it waits for. `order` serves as the stack. */
static void give_turns(kp_graph *graph, size_t last) {
    planner p = {.graph = graph};
    size_t depth = 0;
    if (last != KP_NO_NODE)
        graph->order[depth++] = &graph->nodes[last];
    while (depth) {
        const kp_node *node = graph->order[depth - 1];
        size_t needed = lacks_turn(graph, node->previous) ? node->previous : node->awaited;
        if (lacks_turn(graph, needed))
            graph->order[depth++] = &graph->nodes[needed];
        else
            give_turn(&p, graph->order[--depth]);
    }
}

static int by_level_and_turn(const void *left, const void *right) {
    const kp_node *a = *(const kp_node *const *)left, *b = *(const kp_node *const *)right;
    return a->level != b->level ? (a->level > b->level) - (a->level < b->level)
                                : (a->turn > b->turn) - (a->turn < b->turn);
}

static bool can_be_step(const kp_device *device, const kp_launch_command *launch) {
    const kp_dispatch *dispatch = &launch->dispatch;
    return device->backend.launch_steps && !device->observers.start_launch &&
           !device->observers.command_began && !launch->may_report && !dispatch->cooperative &&
           (dispatch->schedule.kind == KP_SCHEDULE_DEFAULT || dispatch->schedule.kind == KP_SCHEDULE_AUTO);
}

static void list_command(kp_graph *graph, kp_node *node) {
    const kp_command *command = node->command;
    const kp_launch_command *launch = (const kp_launch_command *)command;
    const kp_graph *nested = kp_nested_graph(command);
    size_t i = graph->command_count++;
    graph->commands[i] = node;
    graph->is_on_host |= command->is_on_host;
    graph->has_tasks |= command->kind == KP_COMMAND_HOST_TASK || (nested && nested->has_tasks);
    if (command->kind == KP_COMMAND_LAUNCH && can_be_step(graph->device, launch))
        graph->steps[i] = (kp_step){
            &launch->dispatch,
            i == 0 || !graph->steps[i - 1].dispatch || graph->commands[i - 1]->level != node->level, 0};
}

kp_status kp_graph_plan(kp_graph *graph, size_t last) {
    graph->order = (kp_node **)calloc(2 * graph->node_count + 1, sizeof *graph->order);
    graph->steps = calloc(graph->node_count + 1, sizeof *graph->steps);
    if (!graph->order || !graph->steps)
        return kp_fail_memory("a graph");
    graph->commands = graph->order + graph->node_count;
    give_turns(graph, last);
    for (size_t i = 0; i < graph->node_count; i++) {
        if (lacks_turn(graph, i) && graph->nodes[i].kind != KP_NODE_RECORD)
            return kp_fail(KP_ERR_INVALID,
                           "a queue joined the capture and was not waited for; record an event at its end, "
                           "and have the first queue wait for that");
        graph->order[i] = &graph->nodes[i];
    }
    qsort((void *)graph->order, graph->node_count, sizeof *graph->order, by_level_and_turn);
    for (size_t i = 0; i < graph->node_count; i++)
        if (graph->order[i]->command)
            list_command(graph, graph->order[i]);
    return KP_OK;
}
