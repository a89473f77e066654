<?xml version="1.0"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
  </keyboard>
  <mouse>
    <context name="Client">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
  </mouse>
  <applications>
    <!-- With a title bar, Qt can be wrong by its height about where a window is. -->
    <application class="*"><decor>no</decor></application>
    <application type="normal"><maximized>yes</maximized></application>
  </applications>
</openbox_config>
