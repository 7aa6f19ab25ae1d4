// An OpenXR runtime with no headset behind it, for the tests. It is as awkward
// as the specification allows, and logs a line that starts with "wrong" for any
// misuse that the validation layer does not look for.
//
// In the folder $TANDEM_TEST_RUNTIME it reads "script" (see read_script), appends
// to "log", and keeps the last submitted image in "frame". $TANDEM_TEST_OFFERS
// holds words: opengl, headless, floor, stage, srgb, simple (controllers), two-gpus.
#define XR_USE_PLATFORM_XLIB
#define XR_USE_GRAPHICS_API_OPENGL
#define XR_USE_TIMESPEC
#define XR_NO_PROTOTYPES
#define GL_GLEXT_PROTOTYPES
#include <GL/glx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <openxr/openxr.h>
#include <openxr/openxr_platform.h>

enum { WIDTH = 320, HEIGHT = 300, IMAGES = 3, LOCAL_FLOOR = 1000426000 };
enum { UNPLUGGED, ASLEEP, UNFOCUSED, FOCUSED, LOST, QUIT, STOPPED, DIES_IN_A_FRAME, HUNG };

typedef struct { int tracked; XrVector3f at, velocity; float trigger, x, y; int primary; } Hand;
typedef struct { int serial, state, recentres; float yaw_sin, yaw_cos; Hand hands[2]; } Script;
typedef struct { XrActionType type; char source[2][64]; } Action;
typedef struct { int hand; XrReferenceSpaceType type; } Space;

static Script script;
static XrTime script_began, display_time;
static int script_syncs, recentres, asked_requirements, running, in_frame, frames, wanted, image, released, n_paths, n_actions, n_spaces;
static XrSessionState state;
static XrGraphicsBindingOpenGLXlibKHR graphics;
static GLuint textures[IMAGES];
static GLsync drawn;
static XrView located[2];
static char paths[256][96], instance, session, set, swapchain;
static Action actions[16];
static Space spaces[16];
static FILE *log_file;

#define LOG(...) (fprintf(log_file, __VA_ARGS__), fflush(log_file))
#define REQUIRE(condition, error) if (!(condition)) return LOG("wrong: %s: %s\n", __func__, #condition), error
#define ENUMERATE(n) *count = (n); if (capacity == 0) return XR_SUCCESS; REQUIRE(capacity >= *count, XR_ERROR_SIZE_INSUFFICIENT)

static const char *file(const char *name) {
	static char path[512];
	snprintf(path, sizeof path, "%s/%s", getenv("TANDEM_TEST_RUNTIME"), name);
	return path;
}

static int offers(const char *word) { return strstr(getenv("TANDEM_TEST_OFFERS"), word) != NULL; }

// The runtime's clock is an hour ahead of the system's.
static XrTime from_timespec(const struct timespec *t) { return (t->tv_sec + 3600) * 1000000000LL + t->tv_nsec; }

static XrTime now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return from_timespec(&t);
}

static void read_script(void) {
	Script s;
	FILE *f = fopen(file("script"), "r");
	int n = fscanf(f, "%d %d %d %f %f", &s.serial, &s.state, &s.recentres, &s.yaw_sin, &s.yaw_cos);
	for (Hand *h = s.hands; h < s.hands + 2; h++)
		n += fscanf(f, "%d %f %f %f %f %f %f %f %f %f %d", &h->tracked, &h->at.x, &h->at.y, &h->at.z,
			&h->velocity.x, &h->velocity.y, &h->velocity.z, &h->trigger, &h->x, &h->y, &h->primary);
	fclose(f);
	if (n == 27 && s.serial != script.serial) script = s, script_began = 0, script_syncs = 0;
}

// Like some real runtimes, it leaves no context current.
static void use_context(int on) {
	GLXDrawable drawable = on ? graphics.glxDrawable : 0;
	glXMakeContextCurrent(graphics.xDisplay, drawable, drawable, on ? graphics.glxContext : NULL);
}

static XrResult xrEnumerateInstanceExtensionProperties(const char *layer, uint32_t capacity, uint32_t *count, XrExtensionProperties *out) {
	const char *names[4] = {"XR_KHR_convert_timespec_time"};
	int n = 1;
	if (offers("opengl")) names[n++] = "XR_KHR_opengl_enable";
	if (offers("headless")) names[n++] = "XR_MND_headless";
	if (offers("floor")) names[n++] = "XR_EXT_local_floor";
	ENUMERATE(n);
	while (n--) strcpy(out[n].extensionName, names[n]), out[n].extensionVersion = 1;
	return XR_SUCCESS;
}

static XrResult xrCreateInstance(const XrInstanceCreateInfo *info, XrInstance *out) {
	REQUIRE(XR_VERSION_MAJOR(info->applicationInfo.apiVersion) == 1 && XR_VERSION_MINOR(info->applicationInfo.apiVersion) == 0, XR_ERROR_API_VERSION_UNSUPPORTED);
	read_script();
	if (script.state == STOPPED || script.state == DIES_IN_A_FRAME) return XR_ERROR_RUNTIME_FAILURE;
	n_paths = n_actions = n_spaces = asked_requirements = running = in_frame = state = 0;
	*out = (XrInstance)&instance;
	LOG("instance\n");
	return XR_SUCCESS;
}

static XrResult xrGetInstanceProperties(XrInstance i, XrInstanceProperties *out) {
	strcpy(out->runtimeName, "the test runtime");
	return XR_SUCCESS;
}

static XrResult xrGetSystem(XrInstance i, const XrSystemGetInfo *info, XrSystemId *out) {
	read_script();
	*out = 7;
	return script.state == UNPLUGGED || script.state == LOST ? XR_ERROR_FORM_FACTOR_UNAVAILABLE : XR_SUCCESS;
}

static XrResult xrGetOpenGLGraphicsRequirementsKHR(XrInstance i, XrSystemId system, XrGraphicsRequirementsOpenGLKHR *out) {
	out->minApiVersionSupported = XR_MAKE_VERSION(4, 3, 0), out->maxApiVersionSupported = XR_MAKE_VERSION(4, 6, 0);
	asked_requirements = 1;
	return XR_SUCCESS;
}

static XrResult xrConvertTimespecTimeToTimeKHR(XrInstance i, const struct timespec *t, XrTime *out) {
	*out = from_timespec(t);
	return XR_SUCCESS;
}

static XrResult xrCreateSession(XrInstance i, const XrSessionCreateInfo *info, XrSession *out) {
	REQUIRE(info->systemId == 7, XR_ERROR_SYSTEM_INVALID);
	REQUIRE(info->next ? asked_requirements : offers("headless"), XR_ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING);
	if (offers("two-gpus") && !getenv("DRI_PRIME") && !getenv("__NV_PRIME_RENDER_OFFLOAD")) return XR_ERROR_GRAPHICS_DEVICE_INVALID;
	drawn = NULL;
	graphics = info->next ? *(XrGraphicsBindingOpenGLXlibKHR *)info->next : (XrGraphicsBindingOpenGLXlibKHR){0};
	*out = (XrSession)&session;
	return XR_SUCCESS;
}

// A real runtime frees the images here, so nothing may still be drawing into them.
static XrResult xrDestroySession(XrSession s) {
	if (!drawn) return XR_SUCCESS;
	GLint status;
	use_context(1);
	glGetSynciv(drawn, GL_SYNC_STATUS, 1, NULL, &status);
	REQUIRE(status == GL_SIGNALED, XR_ERROR_RUNTIME_FAILURE);
	return XR_SUCCESS;
}

static XrSessionState next_state(void) {
	if (script.state == DIES_IN_A_FRAME || script.state == HUNG) return state;
	if (script.state == LOST) return XR_SESSION_STATE_LOSS_PENDING;
	int awake = script.state == UNFOCUSED || script.state == FOCUSED;
	switch (state) {
	case XR_SESSION_STATE_IDLE: return awake ? XR_SESSION_STATE_READY : script.state == QUIT ? XR_SESSION_STATE_EXITING : state;
	case XR_SESSION_STATE_READY: return running ? XR_SESSION_STATE_SYNCHRONIZED : state;
	case XR_SESSION_STATE_SYNCHRONIZED: return awake ? XR_SESSION_STATE_VISIBLE : XR_SESSION_STATE_STOPPING;
	case XR_SESSION_STATE_VISIBLE: return script.state == FOCUSED ? XR_SESSION_STATE_FOCUSED : awake ? state : XR_SESSION_STATE_SYNCHRONIZED;
	case XR_SESSION_STATE_FOCUSED: return script.state == FOCUSED ? state : XR_SESSION_STATE_VISIBLE;
	case XR_SESSION_STATE_STOPPING: return running ? state : XR_SESSION_STATE_IDLE;
	default: return state ? state : XR_SESSION_STATE_IDLE;
	}
}

// It reports each state twice.
static XrResult xrPollEvent(XrInstance i, XrEventDataBuffer *out) {
	static int again;
	read_script();
	if (recentres != script.recentres) {
		recentres = script.recentres;
		*(XrEventDataReferenceSpaceChangePending *)out = (XrEventDataReferenceSpaceChangePending){
			XR_TYPE_EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING, NULL, (XrSession)&session, spaces[0].type, now()};
		return XR_SUCCESS;
	}
	if (!state) again = 0;
	if (!again && next_state() == state) return XR_EVENT_UNAVAILABLE;
	if ((again = !again)) state = next_state(), LOG("state %d\n", state);
	*(XrEventDataSessionStateChanged *)out = (XrEventDataSessionStateChanged){XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED, NULL, (XrSession)&session, state, now()};
	return XR_SUCCESS;
}

static XrResult xrBeginSession(XrSession s, const XrSessionBeginInfo *info) {
	REQUIRE(state == XR_SESSION_STATE_READY && !running, XR_ERROR_SESSION_NOT_READY);
	running = 1, frames = in_frame = 0;
	return XR_SUCCESS;
}

static XrResult xrEndSession(XrSession s) {
	REQUIRE(state == XR_SESSION_STATE_STOPPING && running, XR_ERROR_SESSION_NOT_STOPPING);
	running = 0;
	return XR_SUCCESS;
}

static XrResult xrEnumerateReferenceSpaces(XrSession s, uint32_t capacity, uint32_t *count, XrReferenceSpaceType *out) {
	ENUMERATE(2 + offers("stage") + offers("floor"));
	*out++ = XR_REFERENCE_SPACE_TYPE_VIEW, *out++ = XR_REFERENCE_SPACE_TYPE_LOCAL;
	if (offers("stage")) *out++ = XR_REFERENCE_SPACE_TYPE_STAGE;
	if (offers("floor")) *out++ = LOCAL_FLOOR;
	return XR_SUCCESS;
}

static XrResult xrCreateReferenceSpace(XrSession s, const XrReferenceSpaceCreateInfo *info, XrSpace *out) {
	spaces[n_spaces] = (Space){-1, info->referenceSpaceType};
	*out = (XrSpace)&spaces[n_spaces++];
	LOG("space %d\n", info->referenceSpaceType);
	return XR_SUCCESS;
}

static int side(const char *path) { return strncmp(path, "/user/hand/left", 15) != 0; }

static XrResult xrCreateActionSpace(XrSession s, const XrActionSpaceCreateInfo *info, XrSpace *out) {
	spaces[n_spaces] = (Space){side(paths[info->subactionPath]), 0};
	*out = (XrSpace)&spaces[n_spaces++];
	return XR_SUCCESS;
}

// The head is 1.6 m above the floor, and so at the origin of the local space.
static XrPosef pose_in(XrSpace base, float x, float y, float z) {
	return (XrPosef){{0, script.yaw_sin, 0, script.yaw_cos}, {x, y - (((Space *)base)->type == XR_REFERENCE_SPACE_TYPE_LOCAL ? 1.6f : 0), z}};
}

// The head's position is only ever a guess. So is a lost hand's, which is far off.
static XrResult xrLocateSpace(XrSpace space, XrSpace base, XrTime time, XrSpaceLocation *out) {
	REQUIRE(time > now() - 600000000000LL, XR_ERROR_TIME_INVALID);
	out->locationFlags = XR_SPACE_LOCATION_ORIENTATION_VALID_BIT | XR_SPACE_LOCATION_POSITION_VALID_BIT | XR_SPACE_LOCATION_ORIENTATION_TRACKED_BIT;
	out->pose = pose_in(base, 0, 1.6f, 0);
	if (((Space *)space)->hand < 0) return XR_SUCCESS;
	if (!script_began) script_began = time;
	Hand *h = &script.hands[((Space *)space)->hand];
	float t = time - script_began < 400000000 ? (time - script_began) / 1e9f : 0.4f;
	out->pose = pose_in(base, h->at.x + h->velocity.x * t + !h->tracked, h->at.y + h->velocity.y * t, h->at.z + h->velocity.z * t);
	if (h->tracked) out->locationFlags |= XR_SPACE_LOCATION_POSITION_TRACKED_BIT;
	return XR_SUCCESS;
}

static XrResult xrStringToPath(XrInstance i, const char *text, XrPath *out) {
	for (*out = 1; *out <= n_paths; ++*out)
		if (!strcmp(paths[*out], text)) return XR_SUCCESS;
	strcpy(paths[++n_paths], text);
	return XR_SUCCESS;
}

static XrResult xrCreateActionSet(XrInstance i, const XrActionSetCreateInfo *info, XrActionSet *out) {
	*out = (XrActionSet)&set;
	return XR_SUCCESS;
}

static XrResult xrCreateAction(XrActionSet s, const XrActionCreateInfo *info, XrAction *out) {
	actions[n_actions] = (Action){info->actionType};
	*out = (XrAction)&actions[n_actions++];
	return XR_SUCCESS;
}

static XrResult xrSuggestInteractionProfileBindings(XrInstance i, const XrInteractionProfileSuggestedBinding *info) {
	const char *profile = paths[info->interactionProfile];
	int touch = !strcmp(profile, "/interaction_profiles/oculus/touch_controller");
	if (!touch && strcmp(profile, "/interaction_profiles/khr/simple_controller")) return XR_ERROR_PATH_UNSUPPORTED;
	for (uint32_t n = 0; n < info->countSuggestedBindings; n++) {
		const char *path = paths[info->suggestedBindings[n].binding], *source = strchr(path + 11, '/');
		char word[96];
		snprintf(word, sizeof word, "%s ", source);
		const char *own = !touch ? "/input/select/click /input/menu/click " : side(path)
			? "/input/trigger/value /input/squeeze/value /input/thumbstick /input/a/click /input/b/click "
			: "/input/trigger/value /input/squeeze/value /input/thumbstick /input/x/click /input/y/click /input/menu/click ";
		REQUIRE(strstr("/input/grip/pose /input/aim/pose /output/haptic ", word) || strstr(own, word), XR_ERROR_PATH_UNSUPPORTED);
		if (touch) strcpy(((Action *)info->suggestedBindings[n].action)->source[side(path)], source);
	}
	LOG("profile %s\n", profile);
	return XR_SUCCESS;
}

static XrResult xrGetCurrentInteractionProfile(XrSession s, XrPath hand, XrInteractionProfileState *out) {
	const char *name = offers("simple") ? "/interaction_profiles/khr/simple_controller" : "/interaction_profiles/oculus/touch_controller";
	return xrStringToPath(NULL, name, &out->interactionProfile);
}

static XrResult xrSyncActions(XrSession s, const XrActionsSyncInfo *info) {
	script_syncs++;
	return state == XR_SESSION_STATE_FOCUSED ? XR_SUCCESS : XR_SESSION_NOT_FOCUSED;
}

// Buttons stay as they were, even without focus.
static Hand *hand(const XrActionStateGetInfo *info, const char *source) {
	static Hand idle;
	int s = side(paths[info->subactionPath]);
	return strcmp(((Action *)info->action)->source[s], source) ? &idle : &script.hands[s];
}

// A moving hand lets go of its trigger after 15 frames.
static XrResult xrGetActionStateFloat(XrSession s, const XrActionStateGetInfo *info, XrActionStateFloat *out) {
	Hand *h = hand(info, "/input/trigger/value");
	if (h->velocity.z != 0 && script_syncs > 15) h->trigger = 0;
	out->isActive = 1, out->currentState = h->trigger;
	return XR_SUCCESS;
}

static XrResult xrGetActionStateVector2f(XrSession s, const XrActionStateGetInfo *info, XrActionStateVector2f *out) {
	Hand *h = hand(info, "/input/thumbstick");
	out->isActive = 1, out->currentState = (XrVector2f){h->x, h->y};
	return XR_SUCCESS;
}

// A button is down for one frame only.
static XrResult xrGetActionStateBoolean(XrSession s, const XrActionStateGetInfo *info, XrActionStateBoolean *out) {
	out->isActive = 1, out->currentState = script_syncs == 1 && (hand(info, "/input/a/click")->primary || hand(info, "/input/x/click")->primary);
	return XR_SUCCESS;
}

static XrResult xrApplyHapticFeedback(XrSession s, const XrHapticActionInfo *info, const XrHapticBaseHeader *haptic) {
	REQUIRE(!strcmp(((Action *)info->action)->source[side(paths[info->subactionPath])], "/output/haptic"), XR_ERROR_ACTION_TYPE_MISMATCH);
	const XrHapticVibration *v = (const XrHapticVibration *)haptic;
	LOG("haptic %s %.1f %lld\n", paths[info->subactionPath], v->amplitude, (long long)v->duration);
	return XR_SUCCESS;
}

static XrResult xrEnumerateViewConfigurationViews(XrInstance i, XrSystemId system, XrViewConfigurationType type, uint32_t capacity, uint32_t *count, XrViewConfigurationView *out) {
	ENUMERATE(2);
	out[0] = out[1] = (XrViewConfigurationView){out->type, NULL, WIDTH, 4096, HEIGHT, 4096, 1, 1};
	return XR_SUCCESS;
}

static XrResult xrEnumerateSwapchainFormats(XrSession s, uint32_t capacity, uint32_t *count, int64_t *out) {
	ENUMERATE(2);
	out[0] = GL_RGBA8, out[1] = offers("srgb") ? GL_SRGB8_ALPHA8 : GL_DEPTH_COMPONENT16;
	return XR_SUCCESS;
}

static XrResult xrCreateSwapchain(XrSession s, const XrSwapchainCreateInfo *info, XrSwapchain *out) {
	REQUIRE(glXGetCurrentContext() == graphics.glxContext, XR_ERROR_GRAPHICS_DEVICE_INVALID);
	REQUIRE(info->format == (offers("srgb") ? GL_SRGB8_ALPHA8 : GL_RGBA8) && info->width == 2 * WIDTH && info->height == HEIGHT, XR_ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED);
	glGenTextures(IMAGES, textures);
	for (int n = 0; n < IMAGES; n++) {
		glBindTexture(GL_TEXTURE_2D, textures[n]);
		glTexImage2D(GL_TEXTURE_2D, 0, info->format, 2 * WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	}
	use_context(0);
	*out = (XrSwapchain)&swapchain;
	return XR_SUCCESS;
}

static XrResult xrEnumerateSwapchainImages(XrSwapchain s, uint32_t capacity, uint32_t *count, XrSwapchainImageBaseHeader *out) {
	ENUMERATE(IMAGES);
	for (int n = 0; n < IMAGES; n++) ((XrSwapchainImageOpenGLKHR *)out)[n].image = textures[n];
	return XR_SUCCESS;
}

static XrResult xrAcquireSwapchainImage(XrSwapchain s, const XrSwapchainImageAcquireInfo *info, uint32_t *out) {
	*out = image = (image + 1) % IMAGES;
	use_context(0);
	return XR_SUCCESS;
}

static XrResult xrReleaseSwapchainImage(XrSwapchain s, const XrSwapchainImageReleaseInfo *info) {
	released = 1;
	if (script.state == DIES_IN_A_FRAME) drawn = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	return XR_SUCCESS;
}

// A session's first frame has no time. Its second is not to be drawn, nor any during
// a grab, which slow drawing could spoil. Frames are 14 ms apart on any machine.
static XrResult xrWaitFrame(XrSession s, const XrFrameWaitInfo *info, XrFrameState *out) {
	REQUIRE(running && graphics.glxContext, XR_ERROR_SESSION_NOT_RUNNING);
	do usleep(14000);
	while (script.state == HUNG && (read_script(), 1));
	out->predictedDisplayPeriod = 14000000;
	out->predictedDisplayTime = display_time = !frames++ ? 0 : display_time ? display_time + 14000000 : now();
	out->shouldRender = wanted = frames != 2 && !script.hands[1].trigger;
	return XR_SUCCESS;
}

static XrResult xrBeginFrame(XrSession s, const XrFrameBeginInfo *info) {
	REQUIRE(!in_frame, XR_FRAME_DISCARDED);
	in_frame = display_time > 0, released = 0;
	return XR_SUCCESS;
}

// Each eye sees further to its own side, and further down than up.
static XrResult xrLocateViews(XrSession s, const XrViewLocateInfo *info, XrViewState *flags, uint32_t capacity, uint32_t *count, XrView *out) {
	REQUIRE(info->displayTime == display_time && display_time > 0, XR_ERROR_TIME_INVALID);
	ENUMERATE(2);
	flags->viewStateFlags = XR_VIEW_STATE_ORIENTATION_VALID_BIT | XR_VIEW_STATE_POSITION_VALID_BIT;
	float c = script.yaw_cos * script.yaw_cos - script.yaw_sin * script.yaw_sin, n = 2 * script.yaw_sin * script.yaw_cos;
	out[0].pose = pose_in(info->space, -0.032f * c, 1.6f, 0.032f * n), out[0].fov = (XrFovf){-0.9f, 0.7f, 0.7f, -0.85f};
	out[1].pose = pose_in(info->space, 0.032f * c, 1.6f, -0.032f * n), out[1].fov = (XrFovf){-0.7f, 0.9f, 0.7f, -0.85f};
	memcpy(located, out, sizeof located);
	return XR_SUCCESS;
}

static void keep_image(void) {
	static unsigned char pixels[2 * WIDTH * HEIGHT * 4];
	use_context(1);
	glBindTexture(GL_TEXTURE_2D, textures[image]);
	glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
	use_context(0);
	char partial[512];
	FILE *f = fopen(strcpy(partial, file("partial")), "w");
	fwrite(pixels, 1, sizeof pixels, f);
	fclose(f);
	rename(partial, file("frame"));
}

static XrResult xrEndFrame(XrSession s, const XrFrameEndInfo *info) {
	REQUIRE(in_frame && info->displayTime == display_time, XR_ERROR_CALL_ORDER_INVALID);
	in_frame = 0;
	if (drawn) return LOG("died\n"), XR_ERROR_RUNTIME_FAILURE;
	REQUIRE(info->layerCount == wanted && released == wanted, XR_ERROR_LAYER_INVALID);
	if (!info->layerCount) return XR_SUCCESS;
	const XrCompositionLayerProjectionView *views = ((const XrCompositionLayerProjection *)info->layers[0])->views;
	for (int n = 0; n < 2; n++) {
		REQUIRE(!memcmp(&views[n].pose, &located[n].pose, sizeof(XrPosef)) && !memcmp(&views[n].fov, &located[n].fov, sizeof(XrFovf)), XR_ERROR_POSE_INVALID);
		REQUIRE(!memcmp(&views[n].subImage.imageRect, &(XrRect2Di){{n * WIDTH, 0}, {WIDTH, HEIGHT}}, sizeof(XrRect2Di)), XR_ERROR_SWAPCHAIN_RECT_INVALID);
	}
	keep_image();
	return XR_SUCCESS;
}

static XrResult succeed(void) { return XR_SUCCESS; }

static XrResult xrGetInstanceProcAddr(XrInstance i, const char *name, PFN_xrVoidFunction *out) {
#define OFFER(f) if (!strcmp(name, #f)) return *out = (PFN_xrVoidFunction)f, XR_SUCCESS;
	OFFER(xrGetInstanceProcAddr) OFFER(xrEnumerateInstanceExtensionProperties) OFFER(xrCreateInstance) OFFER(xrGetInstanceProperties)
	OFFER(xrGetSystem) OFFER(xrGetOpenGLGraphicsRequirementsKHR) OFFER(xrConvertTimespecTimeToTimeKHR) OFFER(xrCreateSession)
	OFFER(xrPollEvent) OFFER(xrBeginSession) OFFER(xrEndSession) OFFER(xrEnumerateReferenceSpaces) OFFER(xrCreateReferenceSpace)
	OFFER(xrCreateActionSpace) OFFER(xrLocateSpace) OFFER(xrStringToPath) OFFER(xrCreateActionSet) OFFER(xrCreateAction)
	OFFER(xrSuggestInteractionProfileBindings) OFFER(xrSyncActions) OFFER(xrGetActionStateFloat) OFFER(xrGetActionStateVector2f)
	OFFER(xrGetActionStateBoolean) OFFER(xrApplyHapticFeedback) OFFER(xrEnumerateViewConfigurationViews) OFFER(xrEnumerateSwapchainFormats)
	OFFER(xrCreateSwapchain) OFFER(xrEnumerateSwapchainImages) OFFER(xrAcquireSwapchainImage) OFFER(xrReleaseSwapchainImage)
	OFFER(xrWaitFrame) OFFER(xrBeginFrame) OFFER(xrLocateViews) OFFER(xrEndFrame) OFFER(xrDestroySession) OFFER(xrGetCurrentInteractionProfile)
	int trivial = !strncmp(name, "xrDestroy", 9) || !strcmp(name, "xrAttachSessionActionSets") || !strcmp(name, "xrWaitSwapchainImage");
	*out = trivial ? (PFN_xrVoidFunction)succeed : NULL;
	return trivial ? XR_SUCCESS : XR_ERROR_FUNCTION_UNSUPPORTED;
}

// Debian's headers lack the loader's negotiation structures.
typedef struct { uint32_t type, version; size_t size; uint32_t least_interface, most_interface; XrVersion least_api, most_api; } LoaderInfo;
typedef struct { uint32_t type, version; size_t size; uint32_t interface_version; XrVersion api_version; PFN_xrGetInstanceProcAddr find; } RuntimeRequest;

XrResult xrNegotiateLoaderRuntimeInterface(const LoaderInfo *loader, RuntimeRequest *request) {
	if (!log_file) log_file = fopen(file("log"), "a");
	REQUIRE(loader->type == 1 && loader->version == 1 && loader->size == sizeof *loader, XR_ERROR_INITIALIZATION_FAILED);
	REQUIRE(request->type == 3 && request->version == 1 && request->size == sizeof *request, XR_ERROR_INITIALIZATION_FAILED);
	REQUIRE(loader->least_interface == 1 && loader->least_api <= XR_CURRENT_API_VERSION && loader->most_api >= XR_CURRENT_API_VERSION, XR_ERROR_INITIALIZATION_FAILED);
	request->interface_version = 1, request->api_version = XR_CURRENT_API_VERSION, request->find = xrGetInstanceProcAddr;
	return XR_SUCCESS;
}
