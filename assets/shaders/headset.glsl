// Every shader of a headset: the page's, where GL_ES is defined, and OpenXR's.
// Define one of VERTEX and FRAGMENT; one of SUN, MESH, BALL, GROUND, SKY, SHADOW,
// QUAD, VIGNETTE and PRESENT; MIRROR too for the page's meshes in water; SKIN too
// for meshes with a texture, and CUTOUT if that has a cutoff; and surface0 to surface3 as textures of the look.
//
// An instance is texels of data:
//   a mesh or ball   place and finish; rotation; scale and the first texel of its points, or 0; colour; accent
//   a shadow         place and radius; strength in x
//   a quad           place and 1 if on top; rotation; half its size; its part of the sheet

precision highp float;
precision highp int;

uniform mat4 Projection, SunMap;
uniform mat3 Axes;
// The ground map's extent, a cell of the sun's map in metres, and the vignette's strength.
uniform vec3 Sizes;

vec3 turned(vec4 q, vec3 v) { return v + 2.0*cross(q.xyz, cross(q.xyz, v) + q.w*v); }

#ifdef VERTEX
#define shared_ out
#else
#define shared_ in
#endif
// Centre is from the eye, with the finish in w. Turn is a rotation.
flat shared_ vec4 Centre, Turn, Accent;
shared_ vec4 Colour;
// Ray runs from the eye to the point that is drawn.
shared_ vec3 Ray, Normal, Own;
// Corner is a mesh's UV.
shared_ vec2 Corner;

#ifdef VERTEX
uniform vec3 Eye;

#ifdef GL_ES
// WebGL is slow at draw calls, so all of the stage's meshes lie in one texture, in runs of 36 corners, and all models' in another.
uniform highp sampler2D Data;
uniform highp usampler2D Corners;
// The instance's first texel of data, and its run.
layout(location = 0) in uvec2 entry;

ivec2 wrapped(uint n) { return ivec2(n & 2047u, n >> 11); }
vec4 texel(uint n) { return texelFetch(Data, wrapped(n), 0); }
vec4 data(uint n) { return texel(entry.x + n); }

// The padding of a mesh's last run is all one point, so it draws nothing.
uint readVertex(out vec4 tint) {
  uint corner = 2u*(36u*entry.y + uint(gl_VertexID));
  uvec4 first = texelFetch(Corners, wrapped(corner), 0), second = texelFetch(Corners, wrapped(corner + 1u), 0);
  Own = uintBitsToFloat(first.xyz);
  Normal = vec3(unpackSnorm2x16(second.x), unpackSnorm2x16(second.y).x);
  Corner = uintBitsToFloat(second.zw);
  tint = vec4(uvec4(first.w) >> uvec4(0, 8, 16, 24) & 255u)/255.0;
  return second.y >> 16;
}
#else
uniform samplerBuffer Data;
uniform int First, BaseVertex;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;

vec4 texel(uint n) { return texelFetch(Data, int(n)); }
vec4 data(uint n) { return texel(uint(5*(First + gl_InstanceID)) + n); }

uint readVertex(out vec4 tint) {
  Own = position;
  Normal = normal;
  Corner = uv;
  tint = colour;
  return uint(gl_VertexID - BaseVertex);
}
#endif

// What is on top is tested as if no further than this, so that only hands hide it.
const float armsLength = 0.6;
// A shadow lies this many metres clear of its floor's own depth.
const float shadowLift = 0.008;

vec4 project(vec3 ray) { return Projection*vec4(ray*Axes, 1.0); }
float depth(float perMetre) { return Projection[3].z*perMetre - Projection[2].z; }

void main() {
  Corner = vec2(gl_VertexID & 1, gl_VertexID >> 1)*2.0 - 1.0;
#if defined(GROUND) || defined(SKY) || defined(VIGNETTE) || defined(PRESENT)
  Own = vec3((Corner + Projection[2].xy)/vec2(Projection[0].x, Projection[1].y), -1.0);
  Ray = Axes*Own;
  gl_Position = vec4(Corner, 0.9999999, 1.0);
#ifdef GROUND
  // A plane's depth is linear across the screen, and above the horizon it is clipped.
  gl_Position.z = depth(-Ray.y/max(Eye.y + 0.004, 0.15));
#endif
#else
  Centre = data(0u) - vec4(Eye, 0.0);
  Turn = data(1u);
#if defined(SHADOW)
  Colour = vec4(0.02, 0.04, 0.1, Turn.x);
  gl_Position = project(Centre.xyz + vec3(0.0, shadowLift, 0.0) + vec3(Corner.x, 0.0, -Corner.y)*Centre.w);
#elif defined(QUAD)
  gl_Position = project(Centre.xyz + turned(Turn, vec3(Corner*data(2u).xy, 0.0)));
  if (Centre.w > 0.0) gl_Position.z = min(gl_Position.z, depth(1.0/armsLength)*gl_Position.w);
  vec4 part = data(3u);
  Corner = mix(part.xy, part.zw, Corner*0.5 + 0.5);
#else
  vec4 scale = data(2u);
  Colour = data(3u);
  Accent = data(4u);
#ifdef BALL
  Normal = normalize(-Centre.xyz);
  Own = normalize(cross(Axes[1], Normal));
  Corner *= 1.06;
  // Seen from nearby, a ball's outline is a little wider than a cut through its middle.
  float outline = scale.x*inversesqrt(max(1.0 - scale.x*scale.x/dot(Centre.xyz, Centre.xyz), 0.1));
  Ray = Centre.xyz + (Own*Corner.x + cross(Normal, Own)*Corner.y)*outline;
  gl_Position = project(Ray);
#else
  vec4 tint;
  uint point = uint(scale.w) + 2u*readVertex(tint);
  if (scale.w > 0.0) {
    Own = texel(point).xyz;
    Normal = texel(point + 1u).xyz;
  }
  Colour.rgb = tint.rgb*mix(vec3(1.0), Colour.rgb, tint.a);
  Normal = normalize(turned(Turn, Normal*scale.yzx*scale.zxy));
  Ray = Centre.xyz + turned(Turn, Own*scale.xyz);
#ifndef GL_ES
  // A mirror must not show what is under the ground.
  gl_ClipDistance[0] = Eye.y + Ray.y + 0.004;
#endif
#ifdef SUN
  gl_Position = SunMap*vec4(Eye + Ray, 1.0);
#else
  gl_Position = project(Ray);
#endif
#endif
#endif
#endif
}
#endif

#ifdef FRAGMENT
uniform sampler2D Noise, Grain, Map, Sheet, Skin;
// The skin's cutoff, and 1 if it blends.
uniform vec3 Coat;
uniform highp sampler2DShadow Heights;
out vec4 result;

vec4 noiseAt(vec2 p) { return texture(Noise, (p + 0.5)/512.0); }
vec4 grainAt(vec2 p) { return texture(Grain, p/512.0, -1.0); }

uniform sampler2D Mirror, Picture;
// The width and height of the whole picture, and 1 if the swapchain holds linear light.
uniform vec3 Frame;

// The GPU of a headset or a phone has no time for a second pass. Its mirror stays clear, so that water shows only the sky.
vec4 mirrorAt(vec2 at, vec2 slope) { return texture(Mirror, at/Frame.xy + slope*vec2(0.03, 0.15)); }

#ifdef GL_ES
float sunlit(vec3 at) { return texture(Heights, at); }
#else
float sunlit(vec3 at) {
  vec3 apart = vec3(0.5, -0.5, 0.0)/float(textureSize(Heights, 0).x);
  return (texture(Heights, at + apart.xxz) + texture(Heights, at + apart.xyz) + texture(Heights, at + apart.yxz) + texture(Heights, at + apart.yyz))/4.0;
}
#endif

float sunAt(vec3 p, vec3 n);

vec4 mapAt(vec2 p) {
  vec2 at = p/Sizes.x;
  return mix(texture(Map, at*0.5 + 0.5), vec4(0.0, 0.0, 0.0, 1.0), smoothstep(0.98, 1.0, max(abs(at.x), abs(at.y))));
}

#include <look>

float sunAt(vec3 p, vec3 n) {
  vec3 at = (SunMap*vec4(p + (n*2.2 + Sun)*Sizes.y, 1.0)).xyz*0.5 + 0.5;
  vec3 outside = step(0.499, abs(at - 0.5));
  return max(max(sunlit(at), outside.x), max(outside.y, outside.z));
}

vec3 lit(vec3 skin, vec3 n, vec3 own, float blur) {
  float metres = length(Ray);
  return shade(skin*mix(Colour.rgb, Accent.rgb, pattern(Centre.w, own, blur + 0.0001)), Centre.w, n, Ray/metres, metres);
}

void main() {
#if defined(MESH)
#ifdef MIRROR
  // WebGL has no clip distances.
  if (Eye.y + Ray.y < -0.004) discard;
#endif
#ifdef SKIN
  vec4 skin = coat(texture(Skin, Corner, -0.4), Coat.xy);
#else
  vec4 skin = vec4(1.0);
#endif
  // A model may have a vertex at its origin.
  vec3 n = normalize(gl_FrontFacing ? Normal : -Normal), own = Own*inversesqrt(dot(Own, Own) + 1e-30);
  result = vec4(lit(skin.rgb, n, own, length(fwidth(own))*0.7), 1.0)*veil(Colour.a, Centre.w, n, normalize(Ray))*skin.a;
#ifdef CUTOUT
  if (skin.a <= 0.0) discard;
#endif
#elif defined(BALL)
  float across = length(Corner), pixel = length(fwidth(Corner))*0.7;
  float height = sqrt(max(1.0 - across*across, 0.0));
  vec3 n = normalize(Own*Corner.x + cross(Normal, Own)*Corner.y + Normal*height);
  result = vec4(lit(vec3(1.0), n, turned(vec4(-Turn.xyz, Turn.w), n), pixel/max(height, 0.2)), clamp((1.0 - across)/pixel + 0.5, 0.0, 1.0));
  if (result.a < 0.25) discard;
#elif defined(GROUND)
  vec3 dir = normalize(Ray);
  result = vec4(ground(gl_FragCoord.xy, dir, max(Eye.y, 0.02)/max(-dir.y, 0.00002)), 1.0);
#elif defined(SKY)
  // Dithering hides the bands of a gradient.
  result = vec4(sky(normalize(Ray)) + (fract(dot(gl_FragCoord.xy, vec2(0.755, 0.57))) - 0.5)/255.0, 1.0);
#elif defined(SHADOW)
  result = vec4(Colour.rgb, 1.0)*Colour.a*blot(Corner);
#elif defined(QUAD)
  result = texture(Sheet, Corner, -0.5);
#elif defined(VIGNETTE)
  float clear = mix(65.0, 25.0, Sizes.z);
  result = vec4(0.0, 0.0, 0.0, min(Sizes.z*4.0, 1.0)*smoothstep(clear, clear + 20.0, degrees(atan(length(Own.xy)))));
#elif defined(PRESENT)
  vec3 colour = texelFetch(Picture, ivec2(gl_FragCoord.xy), 0).rgb;
  vec3 linear = mix(colour/12.92, pow((colour + 0.055)/1.055, vec3(2.4)), step(0.04045, colour));
  result = vec4(mix(colour, linear, Frame.z), 1.0);
#else
  result = vec4(0.0);
#endif
}
#endif
