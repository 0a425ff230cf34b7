/* kport.over() and its kin. */
#include "core.h"

#define OPTION_NAMES "shared_bytes", "cooperative", "schedule", "chunk", NULL
#define OPTION_FORMAT "|$Opsi"
#define OPTION_PLACES(o) &(o).shared_bytes, &(o).is_cooperative, &(o).schedule, &(o).chunk
#define OPTION_SIGNATURE "*, shared_bytes=None, cooperative=False, schedule='', chunk=0)\n--\n\n"

PyTypeObject *launch_type;

typedef struct options {
    PyObject *shared_bytes;
    int is_cooperative, chunk;
    const char *schedule;
} options;

/* For "O&". */
static int to_extent(PyObject *object, void *out_extent) {
    kp_vec *extent = out_extent;
    *extent = KP_VEC(1);
    if (PyList_Check(object)) {
        PyObject *tuple = PyList_AsTuple(object);
        const int is_taken = tuple && to_extent(tuple, extent);
        Py_XDECREF(tuple);
        return is_taken;
    }
    if (PyTuple_Check(object))
        return PyArg_ParseTuple(object,
                                "l|ll;an extent is an integer, or a tuple (x, y) or (x, y, z) of them",
                                &extent->x, &extent->y, &extent->z);
    extent->x = PyLong_AsLong(object);
    return extent->x != -1 || !PyErr_Occurred();
}

static PyObject *new_launch(kp_launch launch, options o) {
    static const char *const schedules[] = {"", "static", "dynamic", "guided", "auto", "runtime"};
    while (o.schedule && strcmp(o.schedule, schedules[launch.schedule.kind]) != 0)
        if (launch.schedule.kind++ == KP_SCHEDULE_RUNTIME)
            return PyErr_Format(PyExc_ValueError,
                                "the schedule is '%s'; give static, dynamic, guided, auto or runtime",
                                o.schedule);
    const bool names_shared_bytes = o.shared_bytes && o.shared_bytes != Py_None;
    const long shared_bytes = names_shared_bytes ? PyLong_AsLong(o.shared_bytes) : 0;
    if (shared_bytes < 0)
        return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "shared_bytes is negative");
    launch.schedule.chunk = o.chunk;
    launch.shared_bytes = (size_t)shared_bytes;
    launch.cooperative = o.is_cooperative;
    launch_object *self = PyObject_New(launch_object, launch_type);
    if (self) {
        self->launch = launch;
        self->names_shared_bytes = names_shared_bytes;
    }
    return (PyObject *)self;
}

static PyObject *over(PyObject *module, PyObject *args, PyObject *keywords) {
    (void)module;
    static char *names[] = {"extent", OPTION_NAMES};
    kp_vec extent;
    options o = {0};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&" OPTION_FORMAT ":over", names, to_extent, &extent,
                                     OPTION_PLACES(o)))
        return NULL;
    return new_launch(kp_over_nd(extent), o);
}

static PyObject *frames(PyObject *module, PyObject *args, PyObject *keywords) {
    (void)module;
    static char *names[] = {"blocks", "elements", OPTION_NAMES};
    kp_vec blocks, elements;
    options o = {0};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&O&" OPTION_FORMAT ":frames", names, to_extent,
                                     &blocks, to_extent, &elements, OPTION_PLACES(o)))
        return NULL;
    return new_launch(kp_frames_nd(blocks, elements), o);
}

static PyObject *launch_of_threads(PyObject *module, PyObject *args, PyObject *keywords) {
    (void)module;
    static char *names[] = {"blocks", "threads", OPTION_NAMES};
    kp_vec blocks, threads;
    options o = {0};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&O&" OPTION_FORMAT ":threads", names, to_extent,
                                     &blocks, to_extent, &threads, OPTION_PLACES(o)))
        return NULL;
    return new_launch(kp_threads_nd(blocks, threads), o);
}

PyObject *launch_of_key(PyObject *key, PyObject **out_queue) {
    const Py_ssize_t count = PyTuple_Check(key) ? PyTuple_Size(key) : 0;
    if (count < 2 || count > 4)
        return PyErr_Format(PyExc_TypeError,
                            "a kernel takes [blocks, threads], [blocks, threads, queue, shared_bytes], or a "
                            "launch such as [kport.over(n)], not %R",
                            key);
    kp_vec blocks, threads;
    options o = {0};
    if (!PyArg_ParseTuple(key, "O&O&|OO", to_extent, &blocks, to_extent, &threads, out_queue,
                          &o.shared_bytes))
        return NULL;
    /* Numba's users write 0 for the default. */
    if (PyLong_CheckExact(*out_queue) && !PyObject_IsTrue(*out_queue))
        *out_queue = Py_None;
    return new_launch(kp_threads_nd(blocks, threads), o);
}

static PyObject *exact(PyObject *module, PyObject *args, PyObject *keywords) {
    (void)module;
    static char *names[] = {"blocks", "threads", "elements", OPTION_NAMES};
    kp_workdiv division;
    options o = {0};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&O&O&" OPTION_FORMAT ":exact", names, to_extent,
                                     &division.blocks, to_extent, &division.threads, to_extent,
                                     &division.elems, OPTION_PLACES(o)))
        return NULL;
    return new_launch(kp_exact(division), o);
}

int add_launches(PyObject *module) {
    static PyMemberDef members[] = {
        {"_names_shared_bytes", T_BOOL, offsetof(launch_object, names_shared_bytes), READONLY, NULL}, {0}};
    static PyType_Slot slots[] = {TYPE_SLOT(Py_tp_dealloc, free_instance), {Py_tp_members, members}, {0}};
    static PyType_Spec spec = {"kport.Launch", sizeof(launch_object), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               slots};
    static PyMethodDef functions[] = {
        {"over", WITH_KEYWORDS(over),
         "over(extent, " OPTION_SIGNATURE "A launch over `extent` elements, which kport divides."},
        {"frames", WITH_KEYWORDS(frames),
         "frames(blocks, elements, " OPTION_SIGNATURE "A launch of blocks of this many elements."},
        {"threads", WITH_KEYWORDS(launch_of_threads),
         "threads(blocks, threads, " OPTION_SIGNATURE "A launch as in CUDA."},
        {"exact", WITH_KEYWORDS(exact),
         "exact(blocks, threads, elements, " OPTION_SIGNATURE "A launch with all three levels given."},
        {0}};
    launch_type = add_type(module, &spec);
    return launch_type ? PyModule_AddFunctions(module, functions) : -1;
}
