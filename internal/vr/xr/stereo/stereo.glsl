// Every shader of the headset's picture. One of VERTEX and FRAGMENT is defined,
// and one of SUN, MESH, BACKDROP, SHADOW, QUAD and PRESENT.
//
// Both eyes are drawn at once, side by side: even instances are the left's.

uniform mat4 SunMap;
// The ground map's extent, a cell of the sun's map in metres, and 1 if there is a mirror.
uniform vec4 Sizes;
// Each eye's edges, as tangents: left, right, down and up.
uniform vec4 Edges[2];

#ifdef VERTEX
#define shared_ out
#else
#define shared_ in
#endif
flat shared_ vec3 Eye;
// An instance is five texels: place and finish; rotation; scale and where its
// points are, or 0; colour; accent. A quad's colour is its part of the sheet.
flat shared_ vec4 Accent;
flat shared_ float Finish;
shared_ vec4 Colour;
shared_ vec3 World, Normal, Own;
shared_ vec2 Corner;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
uniform samplerBuffer Instances;
uniform int First, BaseVertex;
// Views take the world to each eye's space. In the mirror they turn it upside down.
uniform mat4 Views[2];
uniform vec3 Eyes[2];
out float gl_ClipDistance[2];

const float near = 0.05;

vec3 turned(vec4 q, vec3 v) { return v + 2.0*cross(q.xyz, cross(q.xyz, v) + q.w*v); }

void place(int eye, vec4 clip, float height) {
	float side = float(2*eye - 1);
	gl_ClipDistance[0] = clip.w + side*clip.x;
	gl_ClipDistance[1] = height;
	gl_Position = vec4((clip.x + side*clip.w)*0.5, clip.yzw);
}

void project(int eye, float height) {
	vec3 v = (Views[eye]*vec4(World, 1.0)).xyz;
	vec4 e = Edges[eye];
	place(eye, vec4((2.0*v.xy + (e.yw + e.xz)*v.z)/(e.yw - e.xz), -v.z - 2.0*near, -v.z), height);
}

void main() {
	int eye = gl_InstanceID & 1;
	Eye = Eyes[eye];
	Corner = vec2(gl_VertexID & 1, gl_VertexID >> 1)*2.0 - 1.0;
#if defined(BACKDROP) || defined(PRESENT)
	Own = vec3(mix(Edges[eye].xz, Edges[eye].yw, Corner*0.5 + 0.5), -1.0);
	World = Own*mat3(Views[eye]);
	place(eye, vec4(Corner, 1.0, 1.0), 1.0);
#else
	int first = 5*(First + gl_InstanceID/2);
	vec4 at = texelFetch(Instances, first), rotation = texelFetch(Instances, first + 1), scale = texelFetch(Instances, first + 2);
	Colour = texelFetch(Instances, first + 3);
	Accent = texelFetch(Instances, first + 4);
	Finish = at.w;
#if defined(SHADOW)
	World = at.xyz + vec3(Corner.x, 0.0, -Corner.y)*scale.x;
	project(eye, 1.0);
#elif defined(QUAD)
	World = at.xyz + turned(rotation, vec3(Corner*scale.xy, 0.0));
	Corner = mix(Colour.xw, Colour.zy, Corner*0.5 + 0.5);
	project(eye, 1.0);
#else
	Own = position;
	Normal = normal;
	if (scale.w > 0.0) {
		int point = int(scale.w) + 2*(gl_VertexID - BaseVertex);
		Own = texelFetch(Instances, point).xyz;
		Normal = texelFetch(Instances, point + 1).xyz;
	}
	World = at.xyz + turned(rotation, Own*scale.xyz);
	Normal = normalize(turned(rotation, Normal*scale.yzx*scale.zxy));
	Colour.rgb = colour.rgb*mix(vec3(1.0), Colour.rgb, colour.a);
#ifdef SUN
	place(eye, vec4(0.0), 1.0);
	gl_Position = SunMap*vec4(World, 1.0);
#else
	project(eye, World.y + 0.004);
#endif
#endif
#endif
}
#endif

#ifdef FRAGMENT
uniform sampler2D Noise, Grain, Map, Mirror, Sheet, Picture;
uniform sampler2DShadow Heights;
// The width and height of the picture, the vignette's strength, and 1 if the swapchain holds linear light.
uniform vec4 Frame;
out vec4 result;

vec4 noiseAt(vec2 p) { return texture(Noise, (p + 0.5)/512.0); }
vec4 grainAt(vec2 p) { return texture(Grain, p/512.0, -1.0); }
float sunAt(vec3 p, vec3 n);

vec4 mapAt(vec2 p) {
	vec2 at = p/Sizes.x;
	return mix(texture(Map, at*0.5 + 0.5), vec4(0.0, 0.0, 0.0, 1.0), smoothstep(0.98, 1.0, max(abs(at.x), abs(at.y))));
}

vec4 mirrorAt(vec2 at, vec2 slope) { return texture(Mirror, at/Frame.xy + slope*vec2(0.03, 0.15))*Sizes.z; }

#include <look>

float sunAt(vec3 p, vec3 n) {
	vec3 at = (SunMap*vec4(p + (n*2.2 + Sun)*Sizes.y, 1.0)).xyz*0.5 + 0.5;
	vec3 apart = vec3(0.5, -0.5, 0.0)/float(textureSize(Heights, 0).x);
	float lit = texture(Heights, at + apart.xxz) + texture(Heights, at + apart.xyz) + texture(Heights, at + apart.yxz) + texture(Heights, at + apart.yyz);
	vec3 outside = step(0.499, abs(at - 0.5));
	return max(lit/4.0, max(outside.x, max(outside.y, outside.z)));
}

void main() {
#if defined(MESH)
	float metres = distance(World, Eye);
	vec3 dir = (World - Eye)/metres, n = normalize(Normal), own = normalize(Own);
	vec3 paint = mix(Colour.rgb, Accent.rgb, pattern(Finish, own, length(fwidth(own))*0.7 + 0.0001));
	result = vec4(shade(paint, Finish, n, dir, metres), 1.0)*veil(Colour.a, Finish, n, dir);
#elif defined(BACKDROP)
	vec3 dir = normalize(World), below = vec3(0.0);
	// The ground's derivatives need it to be computed a little above the horizon too.
	if (dir.y < 0.02) {
		below = ground(gl_FragCoord.xy, dir, max(Eye.y, 0.02)/max(-dir.y, 0.00002));
	}
	result = vec4(dir.y < 0.0 ? below : sky(dir) + (fract(dot(gl_FragCoord.xy, vec2(0.755, 0.57))) - 0.5)/255.0, 1.0);
#elif defined(SHADOW)
	result = vec4(0.02, 0.04, 0.1, 1.0)*Colour.a*blot(Corner);
#elif defined(QUAD)
	result = texture(Sheet, Corner, -0.5);
#elif defined(PRESENT)
	vec3 colour = texelFetch(Picture, ivec2(gl_FragCoord.xy), 0).rgb;
	float clear = mix(65.0, 25.0, Frame.z);
	colour *= 1.0 - min(Frame.z*4.0, 1.0)*smoothstep(clear, clear + 20.0, degrees(atan(length(Own.xy))));
	vec3 linear = mix(colour/12.92, pow((colour + 0.055)/1.055, vec3(2.4)), step(0.04045, colour));
	result = vec4(mix(colour, linear, Frame.w), 1.0);
#else
	result = vec4(0.0);
#endif
}
#endif
