# Plays each animation of the scene `a.tscn` for one cycle at 60 frames a second, and saves every frame as
# `shots/ANIMATION-FRAME.png`. A player's loop is saved on its second cycle.
extends SceneTree

const SIDE = 128
const RATE = 60

var strip = ImageTexture.new()


func _initialize():
	# With the image in the cache already, the project need not be imported.
	var image = Image.new()
	image.load(ProjectSettings.globalize_path("res://strip.png"))
	strip.create_from_image(image, 0)
	strip.take_over_path("res://strip.png")
	call_deferred("capture_all")


func capture_all():
	var scene = load("res://a.tscn").instance()
	if scene.has_node("AnimationPlayer"):
		var player = scene.get_node("AnimationPlayer")
		for name in player.get_animation_list():
			var animation = player.get_animation(name)
			yield(capture("AnimationPlayer", name, animation.length, animation.loop), "completed")
	else:
		var sprite = scene.get_node("AnimatedSprite")
		for name in sprite.frames.get_animation_names():
			var rate = sprite.frames.get_animation_speed(name) * sprite.speed_scale
			yield(capture("AnimatedSprite", name, sprite.frames.get_frame_count(name) / rate, false), "completed")
	quit()


func capture(holder, name, seconds, skips_a_cycle):
	var view = Viewport.new()
	view.size = Vector2(SIDE, SIDE)
	view.transparent_bg = true
	view.render_target_v_flip = true
	view.render_target_update_mode = Viewport.UPDATE_ALWAYS
	var scene = load("res://a.tscn").instance()
	scene.position = view.size / 2
	view.add_child(scene)
	root.add_child(view)
	yield(self, "idle_frame")
	scene.get_node(holder).play(name)
	var count = int(round(seconds * RATE))
	for frame in range(-count if skips_a_cycle else 0, count + 1):
		yield(VisualServer, "frame_post_draw")
		var image = view.get_texture().get_data()
		image.convert(Image.FORMAT_RGBA8)
		image.save_png("res://shots/%s-%d.png" % [name, frame])
	view.free()
