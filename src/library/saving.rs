//! A space as text. It holds what a game described and where that has got to, and nothing of how a solver works, so that
//! every later version can open it. Loading goes through the same checks as describing does.

use serde::{Deserialize, Serialize};

use super::cloth::SavedCloth;
use super::colliders::SavedColliders;
use super::error::{Error, ErrorKind};
use super::liquid::SavedLiquid;
use super::soft_body::SavedSoftBody;
use super::space::AnyBody;
use super::{Cloth, Colliders, Liquid, SoftBody, Space};

const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedSpace {
    format: u32,
    colliders: SavedColliders,
    /// In the order of their ids, all of which are under `next_id`.
    bodies: Vec<(u64, SavedBody)>,
    next_id: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedBody {
    SoftBody(SavedSoftBody),
    Cloth(SavedCloth),
    Liquid(SavedLiquid),
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unreadable, format!("this is not a saved space: {cause}"))
}

impl Space {
    /// Its colliders and its bodies as JSON, with their ids, which every later version can load. The loaded space goes on
    /// from the same places and velocities, though not bit for bit as a clone would.
    pub fn save(&self) -> String {
        let save = |body: &AnyBody| match body {
            AnyBody::Jelly(jelly) => SavedBody::SoftBody(jelly.save()),
            AnyBody::Cloth(cloth) => SavedBody::Cloth(cloth.save()),
            AnyBody::Liquid(liquid) => SavedBody::Liquid(liquid.save()),
        };
        let bodies = self.keys.iter().filter_map(|(id, &key)| Some((id.0, save(self.bodies.member(key)?)))).collect();
        let saved = SavedSpace { format: FORMAT, colliders: self.colliders.save(), bodies, next_id: self.next_id };
        serde_json::to_string(&saved).expect("a space holds only numbers and names")
    }

    /// Opens what [`Space::save`] wrote.
    pub fn load(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let Version { format } = serde_json::from_str(text).map_err(unreadable)?;
        if format != FORMAT {
            let message = format!(
                "this space was saved in format {format}, and this version of the library knows format {FORMAT}"
            );
            return Err(Error::new(ErrorKind::Unreadable, message));
        }
        let saved: SavedSpace = serde_json::from_str(text).map_err(unreadable)?;
        let mut space = Self::new();
        space.colliders = Colliders::load(saved.colliders)?;
        for (id, body) in saved.bodies {
            if !(space.next_id..saved.next_id).contains(&id) {
                return Err(unreadable(format!("the id {id} is out of order")));
            }
            space.next_id = id;
            match body {
                SavedBody::SoftBody(jelly) => space.add(SoftBody::load(&jelly)?),
                SavedBody::Cloth(cloth) => space.add(Cloth::load(&cloth)?),
                SavedBody::Liquid(liquid) => space.add(Liquid::load(&liquid)?),
            };
        }
        // Ids are never used twice, so there must be room to count on.
        space.next_id =
            Some(saved.next_id).filter(|&id| id < u64::MAX / 2).ok_or_else(|| unreadable("`next_id` is too large"))?;
        Ok(space)
    }
}
