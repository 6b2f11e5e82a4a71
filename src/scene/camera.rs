//! The orbit camera, which follows a subject.

use glam::camera::rh::{proj::directx::perspective_infinite_reverse, view::look_at_mat4};
use glam::{Mat4, Quat, Vec2, Vec3};

use crate::physics::contact::Aabb;
use crate::scene::ray::Ray;

pub(crate) const STEEPEST_PITCH: f32 = 89.0;
pub(crate) const NEAREST: f32 = 0.5;
/// The wheel goes no further back than this, unless a build needs it to.
pub(crate) const USUAL_FARTHEST: f32 = 60.0;
pub(crate) const FARTHEST: f32 = 5000.0;

/// The angle across the picture's narrower side, in degrees.
const FIELD_OF_VIEW: f32 = 45.0;
const NEAR_PLANE: f32 = 0.03;
/// The eye keeps this far from the floor, which is more than the near plane reaches.
const CLEARANCE: f32 = 0.15;
/// Nearer than this, the subject no longer fits in the picture.
const TOO_NEAR: f32 = 2.5;

parameters! {
    struct CameraSettings {
        /// Where the camera stands around the scene: 0 looks at a starting character's face, and 180 at its back.
        #[schemars(title = "Angle", range(min = -360, max = 360), extend("unit" = "°"))]
        yaw: f32 = 25.0,
        /// How steeply the camera looks down.
        #[schemars(title = "Tilt", range(min = -90, max = 90), extend("unit" = "°"))]
        pitch: f32 = 18.0,
        /// How far the camera stands from what it looks at.
        #[schemars(title = "Distance", range(min = NEAREST, max = FARTHEST), extend("unit" = "blocks", "log" = true))]
        distance: f32 = 6.0,
        /// Follows whoever is driven. Without it the camera stays where it is.
        #[schemars(title = "Follow")]
        follow: bool = true,
        /// The camera swings round as whoever is driven turns, and so stays behind, beside or in front of them. Forward is
        /// then the way that they face.
        #[schemars(title = "Turn with them")]
        turn: bool = false,
        /// Turns the scene before the camera and the light, as if it stood on a turntable.
        #[schemars(title = "Spin", range(min = -180, max = 180), extend("unit" = "°/s"))]
        spin: f32 = 0.0,
    }
}

impl CameraSettings {
    /// In degrees a second. A camera that turns with its subject does not spin.
    pub(crate) fn spin(&self) -> f32 {
        if self.turn { 0.0 } else { self.spin }
    }
}

/// A placed camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub(crate) eye: Vec3,
    pub(crate) focus: Vec3,
}

impl Camera {
    /// Keeps the angle that `settings` give, whatever is in the way. Only the floor stops it: the eye then closes in
    /// along the floor, and rises once the subject would no longer fit.
    pub(crate) fn orbit(settings: &CameraSettings, focus: Vec3) -> Self {
        let headroom = (focus.y - CLEARANCE).max(0.0);
        let lowest = -(headroom / TOO_NEAR.min(settings.distance)).min(1.0).asin();
        let pitch = settings.pitch.clamp(-STEEPEST_PITCH, STEEPEST_PITCH).to_radians().max(lowest);
        let outward = Quat::from_rotation_y(settings.yaw.to_radians()) * Quat::from_rotation_x(-pitch) * Vec3::Z;
        let distance = if pitch < 0.0 { settings.distance.min(headroom / -pitch.sin()) } else { settings.distance };
        Self { eye: focus + outward * distance, focus }
    }

    /// Gives where a point lies in the units of a [`Lens`], unless it is behind the camera.
    pub(crate) fn projector(self) -> impl Fn(Vec3) -> Option<Vec2> {
        let (eye_from_world, unit) = (self.eye_from_world(), half_field());
        move |point| {
            let seen = eye_from_world.transform_point3(point);
            (-seen.z > NEAR_PLANE).then(|| seen.truncate() / (-seen.z * unit))
        }
    }

    /// A point of the world that lies at this place, in the units of a [`Lens`].
    pub(crate) fn point_at(self, place: Vec2) -> Vec3 {
        let seen = (place * half_field()).extend(-1.0) * self.eye.distance(self.focus);
        self.eye + self.eye_from_world().transpose().transform_vector3(seen)
    }

    fn eye_from_world(self) -> Mat4 {
        look_at_mat4(self.eye, self.focus, Vec3::Y)
    }
}

/// How far from the middle of a box a camera must stand to see all of it from any side.
pub(crate) fn distance_to_frame(bounds: &Aabb) -> f32 {
    bounds.half_extents().length() / libm::sinf(FIELD_OF_VIEW.to_radians() / 2.0)
}

/// The tangent of half the field of view.
fn half_field() -> f32 {
    (FIELD_OF_VIEW.to_radians() / 2.0).tan()
}

/// The part of what a camera sees that fills the picture. It crops, and leaves the perspective as it is.
///
/// Its units are from the focus, with +Y up, such that the narrower side of an uncropped picture runs from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    pub(crate) centre: Vec2,
    /// Half of the picture's narrower side.
    pub(crate) reach: f32,
}

impl Default for Lens {
    fn default() -> Self {
        Self { centre: Vec2::ZERO, reach: 1.0 }
    }
}

impl Lens {
    /// From the middle of a picture of this shape to its top right corner.
    pub(crate) fn half_size(self, size: Vec2) -> Vec2 {
        self.reach * size / size.min_element()
    }
}

/// A camera and the picture that it fills.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub(crate) camera: Camera,
    pub(crate) lens: Lens,
    pub(crate) size: Vec2,
    /// The size of the whole picture, of which this may be a tile, and where in that its top left pixel is.
    pub(crate) whole_size: Vec2,
    pub(crate) corner: Vec2,
    /// How many columns of pixels at the left lie under the panel.
    pub(crate) covered: f32,
    /// From the world to clip space, where depth runs from 1 at the near plane to 0 at infinity.
    pub(crate) clip_from_world: Mat4,
}

impl View {
    /// A picture of `size` pixels. The focus is centred in what a panel of `covered` pixels at the left leaves free.
    pub(crate) fn new(camera: Camera, size: Vec2, covered: f32) -> Self {
        Self::through(Lens::default(), camera, size, covered)
    }

    /// The same, cropped by a lens.
    pub(crate) fn through(lens: Lens, camera: Camera, size: Vec2, covered: f32) -> Self {
        let covered = covered.round().clamp(0.0, (size.x * 0.75).floor());
        let narrower = (size.x - covered).min(size.y);
        let half_height = half_field() * lens.reach * size.y / narrower;
        let projection = perspective_infinite_reverse(2.0 * half_height.atan(), size.x / size.y, NEAR_PLANE);
        let shift =
            Mat4::from_translation(((Vec2::X * covered - lens.centre / lens.reach * narrower) / size).extend(0.0));
        Self {
            camera,
            lens,
            size,
            whole_size: size,
            corner: Vec2::ZERO,
            covered,
            clip_from_world: shift * projection * camera.eye_from_world(),
        }
    }

    /// The part of this picture that has its top left at the pixel `corner`.
    pub(crate) fn tile(&self, corner: Vec2, size: Vec2) -> Self {
        let centre = ((corner + size / 2.0) / self.size * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let crop = Mat4::from_scale((self.size / size).extend(1.0)) * Mat4::from_translation(-centre.extend(0.0));
        Self { size, corner: self.corner + corner, covered: 0.0, clip_from_world: crop * self.clip_from_world, ..*self }
    }

    /// From clip space to offsets from the eye. Leaving the eye out keeps it exact far from the origin.
    fn offset_from_clip(&self) -> Mat4 {
        let clip = self.clip_from_world;
        Mat4::from_cols(clip.x_axis, clip.y_axis, clip.z_axis, glam::Vec4::Z * NEAR_PLANE).inverse()
    }

    /// The ray through a pixel.
    pub(crate) fn ray(&self, pixel: Vec2) -> Ray {
        let clip = (pixel / self.size * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        Ray { origin: self.camera.eye, direction: self.offset_from_clip().project_point3(clip.extend(1.0)).normalize() }
    }

    /// The pixel at which a point shows, unless it is behind the camera.
    pub(crate) fn pixel(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.clip_from_world * point.extend(1.0);
        (clip.w > NEAR_PLANE).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_and_its_ray_agree() {
        let camera = Camera::orbit(&CameraSettings::default(), Vec3::new(40.0, 1.0, -7.0));
        let view = View::new(camera, Vec2::new(800.0, 600.0), 300.0);
        assert!(view.pixel(camera.focus).unwrap().distance(Vec2::new(550.0, 300.0)) < 0.1);
        let pixel = Vec2::new(123.0, 456.0);
        assert!(view.pixel(view.ray(pixel).at(5.0)).unwrap().distance(pixel) < 0.1);
    }

    #[test]
    fn the_eye_keeps_its_angle_and_stays_above_the_floor() {
        let focus = Vec3::new(0.0, 0.6, 0.0);
        for step in 0..720 {
            let settings = CameraSettings { yaw: step as f32, pitch: (step % 90 - 45) as f32, ..Default::default() };
            let eye = Camera::orbit(&settings, focus).eye;
            let pitch = (eye - focus).normalize().y.asin().to_degrees();
            assert!(eye.y > 0.1 && (settings.pitch < 0.0 || (pitch - settings.pitch).abs() < 0.01), "{settings:?}");
        }
    }
}
