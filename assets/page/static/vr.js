/** @import {ToWorker} from "./messages.js" */
/** @import {Renderer} from "./renderer.js" */
import {Controllers} from "./controllers.js";
import {placeAt, poseOf} from "./maths.js";

const frameRate = 72;

/**
 * Enters VR, and draws from the headset's own newest pose until the session ends.
 * @param {XRSystem} xr
 * @param {Renderer} renderer
 * @param {{frame(message: ToWorker): void, changed(): void, ended(): void, failed(error: unknown): void}} listener
 */
export async function enter(xr, renderer, listener) {
  const session = await xr.requestSession("immersive-vr", {requiredFeatures: ["local-floor"]});
  session.addEventListener("end", listener.ended);
  session.addEventListener("visibilitychange", listener.changed);
  try {
    await renderer.gl.makeXRCompatible();
    const layer = new XRWebGLLayer(session, renderer.gl, {alpha: false});
    layer.fixedFoveation = 0.5;
    void session.updateRenderState({baseLayer: layer, depthNear: 0.05, depthFar: 5000});
    // A headset that cannot change its rate keeps its own.
    if (session.supportedFrameRates?.includes(frameRate)) session.updateTargetFrameRate(frameRate).catch(() => {});
    const controllers = new Controllers(session, await session.requestReferenceSpace("local-floor"));

    /** @param {number} time @param {XRFrame} frame */
    const draw = (time, frame) => {
      const viewer = frame.getViewerPose(controllers.space);
      if (!viewer || session.visibilityState === "hidden") {
        listener.frame({controls: {}});
        return;
      }
      const eyes = viewer.views.flatMap((view) => {
        const viewport = layer.getViewport(view);
        return viewport?.width ? [{place: placeAt(view.transform), projection: view.projectionMatrix, viewport}] : [];
      });
      const tangent = Math.max(1, ...eyes.flatMap(({projection: p}) => [(1 + Math.abs(p[8])) / p[0], (1 + Math.abs(p[9])) / p[5]]));
      listener.frame({controls: controllers.read(frame, viewer, time), draw: {head: poseOf(placeAt(viewer.transform)), tangent}});
      // A flat screen's picture has the camera for its origin, and would put the eyes in the air.
      if (renderer.frame?.tangent) renderer.frame = undefined;
      renderer.draw(layer.framebuffer, eyes, controllers.anchors);
    };
    /** @type {XRFrameRequestCallback} */
    const loop = (time, frame) => {
      try {
        draw(time, frame);
        session.requestAnimationFrame(loop);
      } catch (error) {
        // A frozen picture makes people sick, so it is better to leave.
        listener.failed(error);
        void session.end();
      }
    };
    session.requestAnimationFrame(loop);
    return controllers;
  } catch (error) {
    void session.end();
    throw error;
  }
}
