# Plays each GLB that has been imported into a Godot 3 project, at moments that fall between its frames. Of the children
# that take turns to show a thing, one must be whole and all the others hidden.
#
# `play-in-godot` runs it.

extends SceneTree

const MOMENTS = 499

# From 0 for a mesh that is hidden to 1 for a whole one.
func size_of(mesh):
	var hidden = mesh.get("blend_shapes/hidden")
	return mesh.scale.x * (1.0 - (hidden if hidden != null else 0.0))

func takes_turns(thing):
	return thing.get_child_count() > 1 and thing.get_child(0).name.ends_with("0000")

func is_one_whole(thing):
	var sizes = []
	for child in thing.get_children():
		sizes.append(stepify(size_of(child), 0.001))
	return sizes.count(1.0) == 1 and sizes.count(0.0) == sizes.size() - 1

func plays_right(file):
	var scene = load("res://" + file).instance()
	var player = scene.get_node("AnimationPlayer")
	root.add_child(scene)
	player.play(player.get_animation_list()[0])
	player.get_animation(player.current_animation).loop = true
	var checked = 0
	var wrong = 0
	for moment in MOMENTS:
		player.seek(player.current_animation_length * (moment + 0.5) / MOMENTS, true)
		for thing in scene.get_children():
			if takes_turns(thing):
				checked += 1
				wrong += int(not is_one_whole(thing))
	print("%s: Godot shows %d of %d shapes wrongly" % [file, wrong, checked])
	scene.free()
	return checked > 0 and wrong == 0

func _idle(_delta):
	var files = 0
	var failures = 0
	for argument in OS.get_cmdline_args():
		if argument.ends_with(".glb"):
			files += 1
			failures += int(plays_right(argument) != true)
	quit(int(files == 0 or failures > 0))
