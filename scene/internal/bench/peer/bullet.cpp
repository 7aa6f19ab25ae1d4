// Steps the benchmark's scene with Bullet, as it comes: a dynamic tree, the
// sequential impulse solver and its ten passes.
//
// Reads "steps wall count" and then "radius mass x z vx vz" for each ball.
// Prints the milliseconds of a step, the balls' mean speed at the end, and how
// many of them are then outside the wall.
#include <btBulletDynamicsCommon.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

static btRigidBody* add(btDynamicsWorld& world, btCollisionShape* shape, btScalar mass, const btTransform& pose) {
  btVector3 inertia(0, 0, 0);
  if (mass > 0) shape->calculateLocalInertia(mass, inertia);
  btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, shape, inertia);
  info.m_startWorldTransform = pose;
  // Bullet multiplies the two bodies' values.
  info.m_friction = std::sqrt(0.4);
  info.m_restitution = std::sqrt(0.6);
  auto* body = new btRigidBody(info);
  if (mass > 0) body->setActivationState(DISABLE_DEACTIVATION);
  world.addRigidBody(body);
  return body;
}

int main() {
  int steps, count;
  double wall;
  if (std::scanf("%d %lf %d", &steps, &wall, &count) != 3) return 2;

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  // Never freed: the process ends first.
  auto& world = *new btDiscreteDynamicsWorld(&dispatcher, &broadphase, &solver, &configuration);
  world.setGravity(btVector3(0, -9.81, 0));
  add(world, new btStaticPlaneShape(btVector3(0, 1, 0), 0), 0, btTransform::getIdentity());

  // Bullet has no hollow cylinder, so the wall is a ring of boxes.
  const int sides = 64;
  auto* side = new btBoxShape(btVector3((wall + 1) * std::tan(SIMD_PI / sides), 5, 0.5));
  for (int i = 0; i < sides; i++) {
    btQuaternion turn(btVector3(0, 1, 0), SIMD_2_PI * i / sides);
    add(world, side, 0, btTransform(turn, quatRotate(turn, btVector3(0, 4, wall + 0.5))));
  }

  std::vector<btRigidBody*> balls;
  btSphereShape* sphere = nullptr;
  for (int i = 0; i < count; i++) {
    double radius, mass, x, z, vx, vz;
    if (std::scanf("%lf %lf %lf %lf %lf %lf", &radius, &mass, &x, &z, &vx, &vz) != 6) return 2;
    if (!sphere) sphere = new btSphereShape(radius);
    balls.push_back(add(world, sphere, mass, btTransform(btQuaternion::getIdentity(), btVector3(x, radius, z))));
    balls.back()->setLinearVelocity(btVector3(vx, 0, vz));
  }

  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < steps; i++) world.stepSimulation(0.01, 0);
  std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;

  double speed = 0;
  int outside = 0;
  for (auto* ball : balls) {
    const btVector3& p = ball->getCenterOfMassPosition();
    speed += ball->getLinearVelocity().length() / count;
    outside += p.y() < 0 || std::hypot(p.x(), p.z()) > wall + 0.5;
  }
  std::printf("%f %f %d\n", took.count() / steps, speed, outside);
}
